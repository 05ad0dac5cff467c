import type { CardSummary, Checkpoint, FileChange } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { firstLine, truncate } from "../format.js";
import { Badge, Commands } from "../parts/basics.js";
import { proposalOf, type Readable, useReading } from "../parts/reading.js";
import { Party, TaskLink } from "../parts/task.js";
import { Choices } from "./choices.js";
import { Ledger } from "./ledger.js";

function readableOf({ card, task, proposal, commit }: Checkpoint): Readable | undefined {
  if (commit)
    return {
      subject: card.id,
      version: commit,
      load: () => call("GET /v1/cards/{card}/changes", { card: card.id, commit }),
    };
  if (!task || !proposal) return undefined;
  const opens = (file: FileChange) => card.kind !== "scope-violation" || file.undeclared.length > 0;
  // The same proposal may be asked about again, with more that changed outside its workspace.
  return { ...proposalOf(task.id, proposal), version: `${proposal} ${card.id}`, opens };
}

function Notes({ card: { state, notes, attempts = [], otherNotes = notes, blockNote } }: { card: CardSummary }) {
  // The notes about attempts are hidden, because `Ledger` shows the attempts as a table.
  const rest = attempts.length === 0 ? notes : otherNotes;
  const block = state === "blocked" ? blockNote : undefined;
  return (
    <>
      {rest.map((note) => (
        <p key={note} class="prose">
          {note === block && <span class="strong">Blocked: </span>}
          {truncate(note, 4000)}
        </p>
      ))}
    </>
  );
}

/** What is happening to a card that is with the resolver. */
export function resolverState({ state, progress }: CardSummary, workers: number | undefined): string {
  if (state === "working") return `The resolver is working on it. ${progress}.`;
  return workers === 0 ? "Only queued: no worker is running." : "Queued for a worker.";
}

export function CardBody({ checkpoint, workers }: { checkpoint: Checkpoint; workers?: number }) {
  const { card, task, holders, question } = checkpoint;
  const reading = useReading(readableOf(checkpoint));
  const commands = card.actions.filter(({ name }) => name === "claim" || name === "look");
  return (
    <>
      <div class="body">
        {card.state !== "blocked" && <p role="status">{resolverState(card, workers)}</p>}
        {task && card.kind === "escalation" ? (
          <>
            <div class="parties">
              <Party label="Asks" task={task} />
              {holders.map(({ task, path }) => (
                <Party key={task.id} label={`Has ${path}`} task={task} />
              ))}
            </div>
            {holders.length === 0 && <p>The tasks that were in its way no longer are.</p>}
          </>
        ) : question ? (
          <blockquote class="prose">{question}</blockquote>
        ) : (
          <Notes card={card} />
        )}
        <Ledger card={card} />
        {reading.view}
        {commands.length > 0 && <Commands lines={commands.map(({ command }) => command)} />}
      </div>
      <Choices checkpoint={checkpoint} reading={reading} />
    </>
  );
}

export function ClosedCard({ card }: { card: CardSummary }) {
  return (
    <article class="panel card" aria-label={`Closed ${card.id}`}>
      <header>
        <Badge tone={card.resolution ? "green" : "grey"}>Closed</Badge>
        <h3 class="grow">{firstLine(card.title ?? card.id)}</h3>
        <p class="meta">
          {card.task && <TaskLink id={card.task} />}
          <span class="id">{card.id}</span>
        </p>
      </header>
      <div class="body">
        <Ledger card={card} />
        <Notes card={card} />
      </div>
    </article>
  );
}
