import type { Attempt, CardSummary } from "../../src/api/page-types.js";
import { shortId, truncate } from "../format.js";
import { Badge } from "../parts/basics.js";
import { AttemptEvidence } from "./attempt.js";

const failures: Record<NonNullable<Attempt["failed"]>, string> = {
  agent: "agent failed",
  rules: "broke the rules",
  markers: "markers left",
  duplicates: "duplicates",
  "dropped-work": "dropped work",
  repeat: "repeated a plan",
  build: "build failed",
  lint: "lint failed",
  tests: "tests failed",
};

function planOf({ choices }: Attempt): string {
  const parts = [...new Set(choices.map(({ path }) => path))].map((path) => {
    const strategies = choices.filter((choice) => choice.path === path).map(({ strategy }) => strategy);
    return `${path}: ${(new Set(strategies).size === 1 ? strategies.slice(0, 1) : strategies).join(", ")}`;
  });
  return truncate(parts.join("\n"), 600) || "no plan";
}

export function Ledger({ card }: { card: CardSummary }) {
  return (
    <>
      {card.hints?.map((hint) => (
        <p key={hint} class="prose">
          <span class="strong">An earlier hint: </span>
          {truncate(hint, 4000)}
        </p>
      ))}
      <Attempts card={card} />
    </>
  );
}

function Attempts({ card }: { card: CardSummary }) {
  const { progress, attempts = [], state, resolution } = card;
  if (attempts.length === 0) return progress && resolution ? <p class="muted">{progress}</p> : null;
  return (
    <table class="ledger">
      <caption>{state === "backlog" && !resolution ? "Attempts so far" : progress}</caption>
      <thead>
        <tr>
          <th>#</th>
          <th class="head">Head</th>
          <th>Plan</th>
          <th>Result</th>
        </tr>
      </thead>
      <tbody>
        {attempts.map((attempt) => (
          <tr key={attempt.number}>
            <td>{attempt.number}</td>
            <td class="id head">{shortId(attempt.head)}</td>
            <td>
              <code class="prose">{planOf(attempt)}</code>
            </td>
            <td>
              <Badge tone={attempt.failed ? "red" : "green"}>
                {attempt.failed ? failures[attempt.failed] : "passed"}
              </Badge>{" "}
              <span class="muted">{attempt.detail}</span>
              <AttemptEvidence card={card} number={attempt.number} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
