import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { truncate } from "../format.js";
import { Badge } from "../parts/basics.js";
import { submitOnCtrlEnter } from "../typed.js";
import { type Comment, describePlace } from "./comments.js";
import { type Notebook, useChanges } from "./notebook.js";

/** Gives the focus to the line above a comment, or else to its file, so that the keys go on from there. */
function leave(inside: Element): void {
  let line = inside.closest(".comment")?.previousElementSibling;
  while (line?.matches(".comment")) line = line.previousElementSibling;
  const stops = [...(line?.querySelectorAll<HTMLElement>("[data-stop]") ?? [])];
  const stop = stops.findLast((stop) => stop.matches(".noted"));
  (stop ?? inside.closest(".review-file")?.querySelector<HTMLElement>(".fold"))?.focus({ preventScroll: true });
}

function CommentForm({ comment, notebook }: { comment: Comment; notebook: Notebook }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(comment.text);
  useLayoutEffect(() => field.current?.focus(), [comment.line]);
  const close = (event: Event) => {
    event.preventDefault();
    leave(field.current as Element);
    notebook.edit(undefined);
  };
  return (
    <form onSubmit={close}>
      <textarea
        ref={field}
        aria-label="Your comment"
        placeholder="What should its agent change here?"
        rows={3}
        value={text}
        onInput={({ currentTarget: { value } }) => {
          setText(value);
          notebook.editing = comment.id;
          notebook.write({ ...comment, text: value });
        }}
        onKeyDown={(event) => (event.key === "Escape" ? close(event) : submitOnCtrlEnter(event))}
      />
      <div class="actions">
        <span class="muted grow">It is sent when you request changes.</span>
        <button type="submit" class={text.trim() ? "primary small" : "small"} title="Ctrl+Enter">
          {text.trim() ? "Add to the review" : "Cancel"}
        </button>
      </div>
    </form>
  );
}

export function Quote({ text }: { text: string | undefined }) {
  return text ? <pre class="quote">{truncate(text, 600)}</pre> : null;
}

interface Props {
  id: string;
  notebook: Notebook;
  /** Its first line in the version that is open. Absent if it does not stand below its lines. */
  line?: number;
  isOutdated?: boolean;
}

export function CommentView({ id, notebook, line, isOutdated }: Props) {
  useChanges(notebook);
  const comment = notebook.comments.find((comment) => comment.id === id);
  if (!comment) return null;
  const place = describePlace({ ...comment, line: line ?? comment.line });
  const isEditing = notebook.editing === id || !comment.text;
  const remove = ({ currentTarget }: Event) => {
    leave(currentTarget as Element);
    notebook.remove([comment]);
  };
  return (
    <article class={`comment ${comment.side ?? ""}`} aria-label={`Your comment on ${place}`}>
      <p class="meta">
        <span class="strong">On {place}</span>
        {isOutdated && <Badge tone="amber">outdated</Badge>}
        {!isEditing && (
          <>
            <Badge tone="blue">not sent</Badge>
            <span class="grow" />
            <button type="button" class="quiet small" onClick={() => notebook.edit(id)}>
              Edit
            </button>
            <button type="button" class="quiet small" onClick={remove}>
              Delete
            </button>
          </>
        )}
      </p>
      {line === undefined && <Quote text={comment.quote} />}
      {isEditing ? <CommentForm comment={comment} notebook={notebook} /> : <p class="prose">{comment.text}</p>}
    </article>
  );
}
