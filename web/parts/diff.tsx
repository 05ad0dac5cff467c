import { useMemo, useState } from "preact/hooks";
import type { FileChange } from "../../src/api/page-types.js";
import { FileFacts, FileName, NoLines } from "../diff/facts.js";
import { Hunks } from "../diff/hunks.js";
import { parsePatch } from "../diff/patch.js";
import { Paged } from "./basics.js";

const maxOpenLines = 300;

function Patch({ file }: { file: FileChange }) {
  const hunks = useMemo(() => parsePatch(file.patch ?? ""), [file.patch]);
  if (hunks.length === 0) return <NoLines file={file} />;
  const when = file.added + file.removed > maxOpenLines ? "near" : "now";
  return <Hunks key={file.after?.id} file={file} hunks={hunks} look={{ layout: "unified", when }} />;
}

function FileDiff({ file, startsOpen }: { file: FileChange; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <FileName file={file} />
        <FileFacts file={file} />
      </summary>
      {isOpen && <Patch file={file} />}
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
