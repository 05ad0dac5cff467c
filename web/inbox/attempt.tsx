import { useState } from "preact/hooks";
import type { CardSummary } from "../../src/api/page-types.js";
import { useLive } from "../load.js";
import { Await, Output } from "../parts/basics.js";

function AttemptLog({ card, number }: { card: string; number: number }) {
  const loaded = useLive("GET /v1/cards/{card}/attempts/{number}/log", { card, number }, { onEvents: false });
  return (
    <Await loaded={loaded}>
      {({ text, cut }) => (
        <>
          <p class="label">The resolver's log</p>
          <Output label={`The resolver's log of attempt ${number}`}>{(cut ? "…\n" : "") + text}</Output>
        </>
      )}
    </Await>
  );
}

/** Why an attempt failed, and what the resolver did in it. */
export function AttemptEvidence({ card, number }: { card: CardSummary; number: number }) {
  const [isOpen, setOpen] = useState(false);
  const { output, log } = card.evidence?.find((evidence) => evidence.number === number) ?? {};
  if (!output && !log) return null;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Output of attempt {number}</summary>
      {isOpen && (
        <div class="stack">
          {output && <Output label={`Why attempt ${number} failed`}>{output}</Output>}
          {log && <AttemptLog card={card.id} number={number} />}
        </div>
      )}
    </details>
  );
}
