// Puts what other people and programs wrote on the forge into a message or a prompt.

import { stripVTControlCharacters } from "node:util";
import { redact } from "../base/redact.js";
import { shorten } from "../base/words.js";

function plain(text: string): string {
  return redact(stripVTControlCharacters(text))
    .replace(/\r\n|[\r\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\t\n]/gu, "");
}

/** A name or an address, on one line. */
export function oneLine(text: string, width = 200): string {
  return shorten(plain(text), width);
}

/** Marks each line, so that the text cannot pass for Ambit's own words. */
export function quoted(text: string, maxLength = 10_000): string {
  const whole = plain(text).trimEnd();
  return (whole.length > maxLength ? `${whole.slice(0, maxLength)}…` : whole).replace(/^/gm, "> ");
}
