// What has happened to a file, other than to its lines.

import type { FileChange } from "../../src/api/page-types.js";
import { Badge } from "../parts/basics.js";

const kinds: Record<string, string> = { "120000": "symbolic link", "160000": "submodule" };
const executable = "100755";

export function isPlainFile(side: FileChange["before"]): boolean {
  return side !== undefined && !(side.mode in kinds);
}

function describeMode({ before, after }: FileChange): string | undefined {
  const [was, is] = [before, after].map((side) => side && (kinds[side.mode] ?? "file"));
  if (was && is && was !== is) return `${was} → ${is}`;
  if ((is ?? was) !== "file") return is ?? was;
  if (!before || !after) return after?.mode === executable ? "executable" : undefined;
  if (before.mode === after.mode) return undefined;
  return `${after.mode === executable ? "now" : "no longer"} executable: ${before.mode} → ${after.mode}`;
}

export function FileName({ file: { path, from } }: { file: FileChange }) {
  return (
    <code class="file-name">
      {from !== undefined && <span class="muted">{from} → </span>}
      {path}
    </code>
  );
}

export function FileFacts({ file }: { file: FileChange }) {
  const { change, binary, undeclared, undeclaredSymbols, added, removed } = file;
  const mode = describeMode(file);
  const symbols = undeclaredSymbols.map((name) => `#${name}`);
  return (
    <>
      {change !== "changed" && <Badge>{change}</Badge>}
      {mode && <Badge tone="violet">{mode}</Badge>}
      {binary && <Badge>binary</Badge>}
      {undeclared.length > 0 && <Badge tone="amber">{["undeclared", ...symbols].join(" ")}</Badge>}
      <span class="grow" />
      {added > 0 && <span class="plus">+{added.toLocaleString("en")}</span>}
      {removed > 0 && <span class="minus">−{removed.toLocaleString("en")}</span>}
    </>
  );
}

/** Stands in for the lines of a file that has none to show. */
export function NoLines({ file: { binary, before, after, patch } }: { file: FileChange }) {
  const why = () => {
    if (patch === undefined) return "This is too large to show.";
    if (binary) return "It is a binary file, so its content is not shown.";
    return before && after ? "Its content is the same." : "The file is empty.";
  };
  return <p class="pad muted">{why()}</p>;
}
