// The text of a landed commit's message.

import { stripVTControlCharacters } from "node:util";
import { shorten } from "../base/words.js";
import { taskTrailer } from "../git/history.js";
import type { Task } from "../model/task.js";

const trailer = /^[A-Za-z][\w-]*: \S/;
const signoffKey = "Signed-off-by";
const issueReference = /^(close[sd]?|fix(e[sd])?|resolve[sd]?|refs?) \S*#\d+/i;

/** Ambit finds tasks and cards by these lines, wherever they are in a message. So only Ambit may write them. */
const ownTrailer = /^\s*Ambit-[\w-]+\s*:/i;

/** Tidies white space as git does, and removes control characters and Ambit's own trailers. */
export function cleanMessage(text: string): string {
  return stripVTControlCharacters(text)
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) => line.replace(/[^\P{Cc}\t]|\ufeff/gu, "").trimEnd())
    .filter((line) => !ownTrailer.test(line))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Git reads a last paragraph as trailers if it has only those, or if a quarter of it is and one is a sign-off. */
function splitTrailers(text: string): { body: string; trailers: string[] } {
  const at = text.lastIndexOf("\n\n");
  const lines = at < 0 ? [] : text.slice(at + 2).split("\n");
  const entries = lines.filter((line, index) => index === 0 || !/^\s/.test(line));
  const found = entries.filter((line) => trailer.test(line));
  const isSigned = found.some((line) => line.startsWith(`${signoffKey}: `));
  const isBlock = found.length > 0 && found.length * (isSigned ? 4 : 1) >= entries.length;
  return isBlock ? { body: text.slice(0, at), trailers: lines } : { body: text, trailers: [] };
}

function joinParts(paragraphs: string[], trailers: string[]): string {
  return [...paragraphs, [...new Set(trailers)].join("\n")].filter(Boolean).join("\n\n");
}

/** Makes one message of several, oldest first. The first gives the subject, and the trailers of all are kept. */
export function combineMessages(messages: string[]): string {
  const parts = [...new Set(messages.map(cleanMessage))].filter(Boolean).map(splitTrailers);
  const telling = parts.filter(({ body }) => !/^((fixup|squash|amend)! |wip\b)/i.test(body));
  const bodies = (telling.length > 0 ? telling : parts.slice(0, 1)).map(({ body }, at) => (at ? `* ${body}` : body));
  return joinParts(
    bodies,
    parts.flatMap(({ trailers }) => trailers),
  );
}

/** Adds to `text` the trailers of an earlier message that it replaces, and its lines such as "Closes #12". */
export function keepingReferences(text: string, earlier: string): string {
  const [now, before] = [splitTrailers(text), splitTrailers(earlier)];
  const isMissing = (line: string) => !text.split("\n").includes(line);
  const references = before.body
    .split("\n")
    .slice(1)
    .filter((line) => issueReference.test(line) && isMissing(line));
  return joinParts([now.body, references.join("\n")], [...now.trailers, ...before.trailers.filter(isMissing)]);
}

function fromIntent(intent: string): string {
  const [firstLine = "", ...rest] = cleanMessage(intent)
    .replace(/^#+\s+/, "")
    .split("\n");
  const sentence = firstLine.length > 72 ? (/^(.{20,72}?)[.!?]\s/.exec(firstLine)?.[1] ?? firstLine) : firstLine;
  const subject = shorten(sentence, 72);
  const body = (subject === firstLine.trim() ? rest : [firstLine, ...rest]).join("\n").trim();
  return [subject, body].filter(Boolean).join("\n\n");
}

/** Ends a message with the task's trailer. `signer` is a name and an address. */
export function sealMessage(text: string, id: string, signer?: string): string {
  const { body, trailers } = splitTrailers(cleanMessage(text) || `Task ${id}`);
  return `${joinParts([body], [...trailers, ...(signer ? [`${signoffKey}: ${signer}`] : []), `${taskTrailer}: ${id}`])}\n`;
}

type Described = Pick<Task, "id" | "intent" | "handOvers" | "commitMessage">;

export function commitMessage({ id, intent, handOvers, commitMessage }: Described, signer?: string): string {
  const { body, trailers } = splitTrailers(commitMessage?.text ?? fromIntent(intent));
  const handedOver = handOvers.filter(({ given }) => given).map((handOver) => `Also: ${handOver.intent}`);
  return sealMessage(joinParts([body, ...handedOver], trailers), id, signer);
}
