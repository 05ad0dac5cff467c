import type { Standing } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { count } from "../format.js";
import { Badge, Notice, Problem } from "../parts/basics.js";
import { submitOnCtrlEnter, useTyped } from "../typed.js";
import { Quote } from "./comment.js";
import { describePlace, toSend } from "./comments.js";
import { Modal } from "./modal.js";
import type { Notebook } from "./notebook.js";
import { Newer } from "./state.js";
import type { Version } from "./version.js";

interface Props {
  standing: Standing;
  version?: Version;
  openNewer?(): void;
  notebook: Notebook;
  onClose(): void;
}

function whatHappens({ task }: Standing, comments: number): string {
  if (task.phase === "landed") return "It has landed, so this starts a follow-up.";
  return `Its agent gets ${comments > 0 ? `${count(comments, "comment")} in one message` : "this"}, and another turn.`;
}

/** Every comment that was not sent is listed here, whatever has become of its file or of the task. */
export function RequestChanges({ standing, version, openNewer, notebook, onClose }: Props) {
  const { task, written } = notebook;
  const [message, setMessage, clearMessage] = useTyped(`review:${task}`);
  const { busy, error, run } = useAction();
  const comments = written.map((comment) => toSend(comment, version?.files ?? []));
  const isReady = standing.canTell && !busy && !openNewer && (written.length > 0 || message.trim() !== "");
  const send = async () => {
    await act("POST /v1/tasks/{task}/request-changes", { task, proposal: version?.commit, message, comments });
    clearMessage();
    notebook.remove(written);
    onClose();
  };
  return (
    <Modal title="Request changes" onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (isReady) void run("send", send);
        }}
      >
        {openNewer && <Newer open={openNewer} />}
        {!standing.canTell && (
          <Notice tone="amber" title="This task has no agent that would hear it.">
            <p>Your comments stay here, so that you can copy them.</p>
          </Notice>
        )}
        <textarea
          aria-label="About the whole change"
          placeholder={`About the whole change${written.length > 0 ? ", if there is more to say" : ""}`}
          rows={3}
          value={message}
          readOnly={busy !== undefined}
          onInput={(event) => setMessage(event.currentTarget.value)}
          onKeyDown={submitOnCtrlEnter}
        />
        {written.length > 0 && (
          <ol class="unsent" aria-label="Comments">
            {comments.map((comment, index) => (
              <li key={written[index]?.id}>
                <p class="meta">
                  <code class="strong">{comment.path}</code>
                  <span class="grow">{describePlace(comment)}</span>
                  {comment.isOutdated && <Badge tone="amber">outdated</Badge>}
                  <button
                    type="button"
                    class="quiet small"
                    onClick={() => notebook.remove(written.slice(index, index + 1))}
                  >
                    Delete
                  </button>
                </p>
                <Quote text={comment.quote} />
                <p class="prose">{comment.text}</p>
              </li>
            ))}
          </ol>
        )}
        {error && <Problem error={error} />}
        <div class="actions">
          <span class="muted grow">{standing.canTell && whatHappens(standing, written.length)}</span>
          <button type="submit" class="primary" title="Ctrl+Enter" disabled={!isReady}>
            Send to its agent
          </button>
        </div>
      </form>
    </Modal>
  );
}
