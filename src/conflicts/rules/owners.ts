// What each line of a file belongs to, or stands under. Each pair of a line and its owner is one string.

import { allProperties, commentsIn, endOf, type JsonNode, propertiesOf } from "../../symbols/json-tree.js";
import type { Outline } from "../../symbols/outline.js";
import { isImportLine, type Line, type Part } from "../../symbols/parts.js";
import { isBlank, splitText } from "../../symbols/text.js";
import { placeOf, readChangelog } from "./changelog-lines.js";
import { isLeading } from "./placement.js";

/** Comments that tell a tool how to treat the next line of code. */
const PRAGMA =
  /@ts-|-ignore\b|\bignore next|disable-next|\/\/(go:|nolint)|\bnoinspection\b|NOLINTNEXTLINE|phpcs:ignore|disable once/;

export interface Owners {
  /** Attributes and pragmas, with their owners. A merge may neither add nor lose one of these pairs. */
  binding: string[];
  /** A merge may lose one of these pairs: when both sides add a line under a heading, only one can be next to it. */
  descriptive: string[];
}

export function codeOwners({ lines, parts }: Outline): Owners {
  const owners: Owners = { binding: [], descriptive: parts.flatMap((part) => placesOf(part, lines)) };
  let leading: { line: Line; isAttached: boolean }[] = [];
  const started = new Set<Part>();
  for (const line of lines) {
    if (isBlank(line.text)) for (const above of leading) above.isAttached = false;
    else if (isLeading(line)) leading.push({ line, isAttached: true });
    else {
      const names = leading.length > 0 ? namesOn(line, started) : [];
      for (const { line: above, isAttached } of leading) {
        const isBinding = above.prefix || PRAGMA.test(above.text);
        for (const name of isBinding || isAttached ? names : [""])
          owners[isBinding ? "binding" : "descriptive"].push(`${above.text.trim()}\0${name}`);
      }
      for (const part of line.parts) started.add(part);
      leading = [];
    }
  }
  return owners;
}

/** What a comment above this line is about: all that an import binds, one line of its list, or a declaration. */
function namesOn(line: Line, started: Set<Part>): string[] {
  if (!isImportLine(line)) return line.parts.map((part) => `${part.kind} ${part.name}`);
  return line.parts.flatMap((part) => (started.has(part) ? (line.text.match(/[^\s,;(){}]+/g) ?? []) : part.binds));
}

/** Each name that a part binds, with the blocks and sections around it and the module that it is imported from. */
function placesOf(part: Part, lines: Line[]): string[] {
  const around = part.role === "import" ? [moduleOf(lines.slice(part.startLine - 1, part.endLine))] : [];
  for (let { parent } = part; parent; parent = parent.parent) {
    if (parent.role === "frame") around.push(`${parent.kind} ${parent.slot}`);
  }
  return part.binds.map((name) => [name, part.section, ...around].join("\0"));
}

/** The module of an import that lists names. Empty in Go, where the names are the modules. */
function moduleOf(lines: Line[]): string {
  const text = lines.flatMap((line) => (isLeading(line) ? [] : line.text)).join("");
  return /(?:\bfrom\s*|\brequire\()["']([^"']+)|^\s*from (\S+)|\buse ([\w:]+)\{/.exec(text)?.slice(1).join("") ?? "";
}

export function changelogOwners(text: string): Owners {
  const lines = readChangelog(splitText(text).lines).filter((line) => line.role !== "blank");
  return { binding: [], descriptive: lines.map(placeOf) };
}

/** In YAML and TOML, a comment is about the key right below it, or the one above it if the next is indented less. */
export function keyOwners(text: string): Owners {
  const { lines } = splitText(text);
  const descriptive: string[] = [];
  let [above, comments] = ["", [] as string[]];
  const keyOn = (line: string) => /[^\s"'][\w./@-]*/.exec(line)?.[0] ?? "";
  for (const line of [...lines, ""]) {
    if (/^\s*#/.test(line)) {
      comments.push(line);
      continue;
    }
    for (const comment of comments) {
      const isAboutAbove = comment.search(/\S/) > Math.max(0, line.search(/\S/));
      if (isAboutAbove || !isBlank(line)) descriptive.push(`${comment.trim()}\0${keyOn(isAboutAbove ? above : line)}`);
    }
    [above, comments] = [line, []];
  }
  return { binding: [], descriptive };
}

export function jsonOwners(source: string, root: JsonNode): Owners {
  const descriptive = [{ path: [], value: root }, ...allProperties(root)].flatMap(({ path, value }) => {
    let end = value.offset;
    return propertiesOf(value).flatMap((property) => {
      const gap = source.slice(end, property.offset);
      end = endOf(property.value);
      return (gap.includes("/") ? commentsIn(`[0${gap.replace("{", ",")}]`) : []).map((comment) =>
        JSON.stringify([comment, ...path, property.key]),
      );
    });
  });
  return { binding: [], descriptive };
}
