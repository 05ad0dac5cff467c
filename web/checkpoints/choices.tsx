import { useState } from "preact/hooks";
import type { Action, CardSummary, Checkpoint, Choice } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { Problem } from "../parts/basics.js";
import type { Reading } from "./reading.js";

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

function labelOf({ action, task, text }: Choice, card: CardSummary): string {
  if (card.kind === "concern" && action === "land") return "Land";
  if (card.kind === "concern" && action === "resume") return "Run again";
  if (text === "required") return "Answer";
  return task && task !== card.task ? `${labels[action]} ${task}` : labels[action];
}

export function Choices({ checkpoint, reading }: { checkpoint: Checkpoint; reading: Reading }) {
  const { card, choices, editor } = checkpoint;
  const [answerText, setAnswerText] = useState("");
  const { busy, error, run } = useAction();
  const textInput = choices.find(({ text }) => text)?.text;
  const choose = ({ action, task, head, text }: Choice) =>
    run(action, async () => {
      const answer = { card: card.id, action, task, head, text: (text && answerText.trim()) || undefined };
      await act("POST /v1/cards/{card}/answer", answer);
    });
  const [highlighted, setHighlighted] = useState<Choice>();
  const [releases, others] = [true, false].map((is) =>
    choices.filter(({ action }) => (action === "release") === is),
  ) as [Choice[], Choice[]];
  const first = others[0]?.action;
  const isEditorPrimary = editor && textInput !== "required" && first !== "clear" && first !== "accept";
  const isReady = ({ action, text }: Choice) =>
    text === "required" ? answerText.trim() !== "" : reading.isShown || !approvals.includes(action);
  const buttonFor = (choice: Choice) => (
    <button
      key={choice.action + choice.task}
      type="button"
      class={choice.action === "release" ? "danger" : choice === others[0] && !isEditorPrimary ? "primary" : ""}
      title={choice.description}
      disabled={busy !== undefined || !isReady(choice)}
      onClick={() => choose(choice)}
      onFocus={() => setHighlighted(choice)}
      onMouseEnter={() => setHighlighted(choice)}
    >
      {labelOf(choice, card)}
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
          value={answerText}
          onInput={(event) => setAnswerText(event.currentTarget.value)}
        />
      )}
      <div class="actions">
        {editor && first !== "clear" && (
          <a class={`button ${isEditorPrimary ? "primary" : ""}`} href={editor}>
            Open the editor
          </a>
        )}
        {others.map(buttonFor)}
        <span class="explanation muted grow clip">{highlighted?.description}</span>
        {releases.map(buttonFor)}
      </div>
    </footer>
  );
}
