import { useState } from "preact/hooks";
import type { FileChange } from "../../src/api/page-types.js";
import { truncate } from "../format.js";
import { Badge, Paged } from "./basics.js";

interface Row {
  index: number;
  kind: string;
  text: string;
  before?: number;
  after?: number;
}

const kinds: Record<string, string> = { "+": "added", "-": "removed", " ": "same" };
const maxOpenLines = 300;

function rowsOf(patch: string): Row[] {
  let [before, after] = [0, 0];
  return patch
    .replace(/\n$/, "")
    .split("\n")
    .map((text, index) => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
      const kind = kinds[text[0] ?? ""];
      if (!kind) return { index, kind: "note", text };
      return {
        index,
        kind,
        text,
        before: kind === "added" ? undefined : before++,
        after: kind === "removed" ? undefined : after++,
      };
    });
}

function Patch({ patch }: { patch: string }) {
  return (
    <Paged items={rowsOf(patch)} size={maxOpenLines}>
      {(rows) =>
        rows.map(({ index, kind, text, before, after }) => (
          <div key={index} class={`line ${kind}`}>
            <span class="number">{before}</span>
            <span class="number">{after}</span>
            <code>{truncate(text, 2000)}</code>
          </div>
        ))
      }
    </Paged>
  );
}

function FileDiff({ file, startsOpen }: { file: FileChange; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const { path, change, undeclared, undeclaredSymbols, added, removed, patch } = file;
  const symbols = undeclaredSymbols.map((name) => `#${name}`);
  return (
    <details class="file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code class="grow">{path}</code>
        {change !== "changed" && <Badge>{change}</Badge>}
        {undeclared.length > 0 && <Badge tone="amber">{["undeclared", ...symbols].join(" ")}</Badge>}
        <span class="plus">+{added}</span>
        <span class="minus">−{removed}</span>
      </summary>
      {isOpen && (patch === undefined ? <p class="pad muted">This is too large to show.</p> : <Patch patch={patch} />)}
    </details>
  );
}

/** The first files start expanded, up to about `maxOpenLines` lines, so that the page draws quickly. */
export function Diff({ files, opens = () => true }: { files: FileChange[]; opens?(file: FileChange): boolean }) {
  let lines = 0;
  const open = new Set(
    files.filter(opens).filter(({ added, removed }) => {
      const fits = lines < maxOpenLines;
      lines += added + removed + 8;
      return fits;
    }),
  );
  return (
    <div class="diff">
      <Paged items={files} size={50}>
        {(some) => some.map((file) => <FileDiff key={file.path} file={file} startsOpen={open.has(file)} />)}
      </Paged>
    </div>
  );
}
