import { useState } from "preact/hooks";
import type { Action, Checkpoint, Choice } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { Problem } from "../parts/basics.js";
import { announce, useAction } from "../parts/toasts.js";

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

function labelOf({ action, task, text }: Choice, own: string | undefined): string {
  if (text === "required") return "Answer";
  return task && task !== own ? `${labels[action]} ${task}` : labels[action];
}

export function Choices({ checkpoint: { card, choices, editor } }: { checkpoint: Checkpoint }) {
  const [words, setWords] = useState("");
  const { busy, error, run } = useAction();
  const wanted = choices.find(({ text }) => text)?.text;
  const choose = ({ action, task, head, text }: Choice) =>
    run(action, async () => {
      const answer = { card: card.id, action, task, head, text: (text && words.trim()) || undefined };
      announce(await call("POST /v1/cards/{card}/answer", answer));
    });
  const [explained, explain] = useState<Choice>();
  const [releases, others] = [true, false].map((is) =>
    choices.filter(({ action }) => (action === "release") === is),
  ) as [Choice[], Choice[]];
  const first = others[0]?.action;
  const leadsWithEditor = editor && wanted !== "required" && first !== "clear" && first !== "accept";
  const buttonFor = (choice: Choice) => (
    <button
      key={choice.action + choice.task}
      type="button"
      class={choice.action === "release" ? "danger" : choice === others[0] && !leadsWithEditor ? "primary" : ""}
      title={choice.description}
      disabled={busy !== undefined || (choice.text === "required" && !words.trim())}
      onClick={() => choose(choice)}
      onFocus={() => explain(choice)}
      onMouseEnter={() => explain(choice)}
    >
      {labelOf(choice, card.task)}
    </button>
  );
  return (
    <footer>
      {error && <Problem error={error} />}
      {wanted && (
        <textarea
          aria-label={wanted === "required" ? "Your answer" : "A hint for the next round"}
          placeholder={wanted === "required" ? "Your answer" : "A hint for the next round, if you have one"}
          rows={wanted === "required" ? 2 : 1}
          value={words}
          onInput={(event) => setWords(event.currentTarget.value)}
        />
      )}
      <div class="actions">
        {editor && first !== "clear" && (
          <a class={`button ${leadsWithEditor ? "primary" : ""}`} href={editor}>
            Open the editor
          </a>
        )}
        {others.map(buttonFor)}
        <span class="explanation muted grow clip">{explained?.description}</span>
        {releases.map(buttonFor)}
      </div>
    </footer>
  );
}
