import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { FileChange } from "../../src/api/page-types.js";
import { useTurn, type When } from "../diff/drawing.js";
import type { Layout } from "../diff/patch.js";
import { ReviewFile } from "./file.js";
import type { Marks } from "./marks.js";
import type { Notebook } from "./notebook.js";

/** Up to these sizes a diff is drawn at once, or all of it in turns, so that the browser's own search finds any line. */
const maxLines = { now: 300, soon: 3000 };
const filesInTurn = 20;

interface Props {
  files: FileChange[];
  layout: Layout;
  marks: Marks;
  notebook: Notebook;
  load(file: FileChange): Promise<FileChange | undefined>;
}

function Later({ children }: { children(): ComponentChildren }) {
  return <>{useTurn("soon", undefined).turn && children()}</>;
}

/** A file is drawn again only if something about it has changed. */
function Entry({ file, layout, when, marks, ...rest }: Omit<Props, "files"> & { file: FileChange; when: When }) {
  const [comments, isSeen] = [marks.commentsOn(file), marks.isSeen(file)];
  return useMemo(
    () => <ReviewFile {...rest} {...{ file, comments, isSeen }} look={{ layout, when }} onSeen={marks.onSeen} />,
    [file, layout, when, isSeen, JSON.stringify(comments)],
  );
}

export function Files({ files, layout, marks, notebook, load }: Props) {
  const size = files.reduce((sum, { added, removed }) => sum + added + removed + 8, 0);
  const when = size <= maxLines.now ? "now" : size <= maxLines.soon ? "soon" : "near";
  const draw = (start: number) =>
    files
      .slice(start, start + filesInTurn)
      .map((file) => (
        <Entry
          key={`${file.path} ${file.before?.id} ${file.after?.id}`}
          {...{ file, layout, when, marks, notebook, load }}
        />
      ));
  const starts = files.flatMap((_, index) => (index > 0 && index % filesInTurn === 0 ? [index] : []));
  return (
    <>
      {draw(0)}
      {starts.map((start) => (
        <Later key={start}>{() => draw(start)}</Later>
      ))}
    </>
  );
}
