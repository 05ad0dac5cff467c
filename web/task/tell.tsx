import type { Standing } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { count } from "../format.js";
import { Problem } from "../parts/basics.js";
import { address, navigate } from "../router.js";
import { submitOnCtrlEnter, useTyped } from "../typed.js";

function whatHappens({ task: { phase, unheard, needs }, canTell }: Standing): string {
  if (!canTell) return "This task has no agent that would hear it.";
  if (unheard) return `Its agent has not heard ${count(unheard.length, "message")} yet.`;
  if (phase === "landed" || phase === "released") return "It starts a follow-up, with the same scope and conversation.";
  return needs ? "Its agent gets a turn for it." : "Its agent hears it as soon as it can.";
}

export function Tell({ standing }: { standing: Standing }) {
  const { id: task } = standing.task;
  const [message, setMessage, clearMessage] = useTyped(`tell:${task}`);
  const { busy, error, run } = useAction();
  const isReady = standing.canTell && message.trim() !== "" && !busy;
  const tell = async () => {
    const opened = address.value;
    const { task: told } = await act("POST /v1/tasks/{task}/tell", { task, message });
    clearMessage();
    if (told && told.id !== task && address.value === opened) navigate(`/tasks/${told.id}`);
  };
  // Text that was typed stays in reach, also when it can no longer be sent.
  if (!standing.canTell && !message) return null;
  return (
    <form
      class="tell"
      onSubmit={(event) => {
        event.preventDefault();
        if (isReady) void run("tell", tell);
      }}
    >
      {error && <Problem error={error} />}
      <textarea
        aria-label="A message for its agent"
        placeholder="Tell its agent something"
        rows={2}
        value={message}
        readOnly={busy !== undefined}
        onInput={(event) => setMessage(event.currentTarget.value)}
        onKeyDown={submitOnCtrlEnter}
      />
      <div class="actions">
        <span class="muted grow">{whatHappens(standing)}</span>
        <button type="submit" class="primary" title="Ctrl+Enter" disabled={!isReady}>
          Send
        </button>
      </div>
    </form>
  );
}
