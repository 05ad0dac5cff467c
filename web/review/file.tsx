import { useMemo, useState } from "preact/hooks";
import type { FileChange } from "../../src/api/page-types.js";
import { useAction } from "../act.js";
import { FileFacts, FileName, NoLines } from "../diff/facts.js";
import { Hunks } from "../diff/hunks.js";
import type { Look } from "../diff/lines.js";
import { type Line, parsePatch, type Side } from "../diff/patch.js";
import { count } from "../format.js";
import { Badge, Problem } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { CommentView } from "./comment.js";
import { type Comment, commentOn, endsAtOneOf, lastLineOf, locate } from "./comments.js";
import { showFile } from "./keys.js";
import type { Notebook } from "./notebook.js";

interface BodyProps {
  file: FileChange;
  comments: Comment[];
  notebook: Notebook;
  look: Pick<Look, "layout" | "when">;
}

function Body({ file, comments, notebook, look }: BodyProps) {
  const hunks = useMemo(() => parsePatch(file.patch ?? ""), [file]);
  const [expanded, setExpanded] = useState<Line[]>([]);
  const lines = useMemo(() => [...hunks.flatMap(({ lines }) => lines), ...expanded], [hunks, expanded]);
  const found = comments.flatMap((comment) => locate(comment, file, lines) ?? []);
  const placed = found.filter((comment) => endsAtOneOf(comment, lines));
  const among = (some: Comment[], id: string) => some.find((comment) => comment.id === id);
  const notes = placed.map((it) => ({ id: it.id, side: it.side as Side, first: it.line ?? 0, last: lastLineOf(it) }));
  const drawNote = (id: string) => <CommentView key={id} {...{ id, notebook }} line={among(placed, id)?.line} />;

  /** With Shift, the comment that is being written grows to this line. */
  const onClick = ({ target, shiftKey }: MouseEvent) => {
    const { side, line, from = line } = (target as Element).closest<HTMLElement>("[data-line]")?.dataset ?? {};
    if (!side) return;
    const open = shiftKey ? notes.find((note) => note.id === notebook.editing && note.side === side) : undefined;
    const ends = [Number(line), ...(open ? [open.first, open.last] : [Number(from)])];
    notebook.begin(commentOn(file, lines, side as Side, Math.min(...ends), Math.max(...ends)), open?.id);
  };
  const onShown = (more: Line[]) => setExpanded((old) => [...old, ...more]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: it hears the buttons of its lines
    <div onClick={onClick}>
      {comments.map(
        ({ id }) => !among(placed, id) && <CommentView key={id} {...{ id, notebook }} isOutdated={!among(found, id)} />,
      )}
      {hunks.length > 0 ? (
        <Hunks {...{ file, hunks, onShown }} look={{ ...look, notes, drawNote }} />
      ) : (
        <NoLines file={file} />
      )}
    </div>
  );
}

function LargeBody({ load, ...props }: BodyProps & Pick<Props, "load">) {
  const [whole, setWhole] = useState<FileChange>();
  const { busy, error, run } = useAction();
  const { file, comments, notebook } = props;
  if (whole) return <Body {...props} file={whole} look={{ ...props.look, when: "near" }} />;
  return (
    <>
      {comments.map(({ id }) => (
        <CommentView key={id} {...{ id, notebook }} />
      ))}
      <div class="pad actions">
        <span class="muted">This is a large change, of {count(file.added + file.removed, "line")}.</span>
        <button type="button" disabled={!!busy} onClick={() => run("load", async () => setWhole(await load(file)))}>
          Show it
        </button>
      </div>
      {error && <Problem error={error} />}
    </>
  );
}

interface Props extends BodyProps {
  isSeen: boolean;
  onSeen(file: FileChange, isSeen: boolean): void;
  /** Loads a file whose patch was left out for its size. */
  load(file: FileChange): Promise<FileChange | undefined>;
}

export function ReviewFile({ isSeen, onSeen, load, ...props }: Props) {
  const { file, comments, notebook } = props;
  const [choice, setChoice] = useState<{ isOpen: boolean; isSeen: boolean }>();
  // Marking a file folds it, whatever was chosen before.
  const isOpen = choice?.isSeen === isSeen ? choice.isOpen : !isSeen;
  const setOpen = (isOpen: boolean) => setChoice({ isOpen, isSeen });
  const commentOnFile = () => {
    setOpen(true);
    notebook.begin({ path: file.path });
  };
  const mark = ({ currentTarget }: Event) => {
    showFile((currentTarget as Element).closest(".review-file"), "nearest");
    setChoice(undefined);
    onSeen(file, !isSeen);
  };
  return (
    <section class="panel review-file" aria-label={file.path} data-path={file.path}>
      <header>
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name={isOpen ? "down" : "right"} />
          <FileName file={file} />
        </button>
        <div class="about">
          {comments.length > 0 && <Badge tone="blue">{count(comments.length, "comment")}</Badge>}
          <FileFacts file={file} />
          <button
            type="button"
            class="quiet on-file"
            aria-label="Comment on this file"
            title="Comment on this file"
            onClick={commentOnFile}
          >
            <Icon name="comment" />
          </button>
          <label class="with-icon seen">
            <input type="checkbox" checked={isSeen} onChange={mark} />
            Seen
          </label>
        </div>
      </header>
      {isOpen && (file.patch === undefined ? <LargeBody {...props} load={load} /> : <Body {...props} />)}
    </section>
  );
}
