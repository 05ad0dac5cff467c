import { useState } from "preact/hooks";
import type { Action, Checkpoint, Choice, TaskSummary } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { firstLine } from "../format.js";
import { Problem } from "../parts/basics.js";
import { releaseQuestion, useConfirm } from "../parts/confirm.js";
import type { Reading } from "../parts/reading.js";
import { useTyped } from "../typed.js";
import { ResolveNow } from "./resolve-now.js";

/** These answers let work through, so they wait until its diff is on the page. */
const approvals: Action[] = ["allow", "trim", "land", "accept", "clear"];

const labels: Record<Action, string> = {
  allow: "Allow",
  trim: "Trim",
  release: "Release",
  narrow: "Narrow",
  resume: "Start",
  wait: "Wait in line",
  land: "Try again",
  retry: "Back to backlog",
  accept: "Accept unchecked",
  close: "Close",
  clear: "Clear fork",
};

function taskOf({ task, holders }: Checkpoint, choice: Choice): TaskSummary | undefined {
  return holders.find((holder) => holder.task.id === choice.task)?.task ?? task;
}

function labelOf(choice: Choice, checkpoint: Checkpoint): string {
  const { action, text } = choice;
  const { kind } = checkpoint.card;
  if (kind === "concern" && action === "land") return "Land";
  if (kind === "concern" && action === "resume") return "Run again";
  if (text === "required") return "Answer";
  // An escalation is about several tasks.
  const named = kind === "escalation" && (action === "release" || action === "narrow") && taskOf(checkpoint, choice);
  return named ? `${labels[action]} “${firstLine(named.intent, 32)}”` : labels[action];
}

export function Choices({ checkpoint, reading }: { checkpoint: Checkpoint; reading: Reading }) {
  const { card, choices, editor } = checkpoint;
  // An answer to an agent is also in the message box of its task, where it stays if the card closes.
  const [typed, setTyped, clearTyped] = useTyped(card.kind === "question" ? `tell:${card.task}` : `hint:${card.id}`);
  const { busy, error, run } = useAction();
  const { confirm, dialog } = useConfirm();
  const [explanation, explain] = useState("");
  const textInput = choices.find(({ text }) => text)?.text;
  const choose = async (choice: Choice) => {
    const { action, task, head, text, interrupts } = choice;
    const ended = interrupts && taskOf(checkpoint, choice);
    if (ended && !(await confirm(releaseQuestion(ended)))) return;
    explain("");
    await run(action, async () => {
      const answer = { card: card.id, action, task, head, text: (text && typed.trim()) || undefined };
      const onSent = () => text && clearTyped();
      const { outcome } = await act("POST /v1/cards/{card}/answer", answer, onSent);
      // A task that cannot have its paths has not been given the text.
      if (outcome !== "lease-lost" && outcome !== "not-granted") onSent();
    });
  };
  const releases = choices.filter(({ action }) => action === "release");
  const others = choices.filter(({ action }) => action !== "release");
  const first = others[0]?.action;
  const isEditorPrimary = editor && textInput !== "required" && first !== "clear" && first !== "accept";
  const isReady = ({ action, text }: Choice) =>
    text === "required" ? typed.trim() !== "" : reading.isShown || !approvals.includes(action);
  const buttonFor = (choice: Choice) => (
    <button
      key={choice.action + choice.task}
      type="button"
      class={choice.action === "release" ? "danger" : choice === others[0] && !isEditorPrimary ? "primary" : ""}
      title={choice.description}
      disabled={busy !== undefined || !isReady(choice)}
      onClick={() => choose(choice)}
      onFocus={() => explain(choice.description)}
      onMouseEnter={() => explain(choice.description)}
      onMouseLeave={() => explain("")}
    >
      {labelOf(choice, checkpoint)}
    </button>
  );
  return (
    <footer>
      {error && <Problem error={error} />}
      {textInput && (
        <textarea
          aria-label={textInput === "required" ? "Your answer" : "A hint for the next round"}
          placeholder={textInput === "required" ? "Your answer" : "A hint for the next round, if you have one"}
          rows={textInput === "required" ? 2 : 1}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      <div class="actions">
        {editor && first !== "clear" && (
          <a class={`button ${isEditorPrimary ? "primary" : ""}`} href={editor}>
            Open the editor
          </a>
        )}
        {card.state === "backlog" && <ResolveNow card={card.id} />}
        {others.map(buttonFor)}
        <span class="explanation muted grow clip">{explanation}</span>
        {releases.map(buttonFor)}
      </div>
      {dialog}
    </footer>
  );
}
