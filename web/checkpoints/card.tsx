import type { ComponentChildren } from "preact";
import type { CardSummary, Checkpoint, FileChange, Review } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { call } from "../api.js";
import { truncate } from "../format.js";
import { Badge, Commands, Problem, type Tone } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import { Party, TaskLink } from "../parts/task.js";
import { Choices } from "./choices.js";
import { Ledger } from "./ledger.js";
import { type Readable, useReading } from "./reading.js";

const kinds: Record<string, string> = {
  "scope-violation": "Scope violation",
  escalation: "Escalation",
  question: "Question",
  concern: "Needs a look",
  "merge-conflict": "Merge conflict",
  "hand-over": "Lost hand-over",
  "check-denied": "Check denied",
};

const tones: Record<CardSummary["state"], Tone> = {
  blocked: "amber",
  working: "blue",
  backlog: "grey",
  closed: "green",
};

interface FrameProps {
  id: string;
  kind: string;
  tone: Tone;
  title: string;
  task?: string;
  aside?: string;
  children: ComponentChildren;
}

function Frame({ id, kind, tone, title, task, aside, children }: FrameProps) {
  return (
    <article class="panel card" aria-label={`${kind} ${id}`}>
      <header>
        <Badge tone={tone}>{kind}</Badge>
        <h3 class="grow">{truncate(title)}</h3>
        <p class="meta">
          {aside && <span>{aside}</span>}
          {task && <TaskLink id={task} />}
          {id !== task && <span class="id">{id}</span>}
        </p>
      </header>
      {children}
    </article>
  );
}

/** The diff of the frozen proposal. An answer applies to that, even if the workspace has changed since. */
function proposalOf(task: string, commit: string): Readable {
  const load = () => call("GET /v1/tasks/{task}/changes", { task, of: "proposal", commit });
  return { subject: task, version: commit, load };
}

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

export function CheckpointCard({ checkpoint }: { checkpoint: Checkpoint }) {
  const { card, task, holders, question } = checkpoint;
  const reading = useReading(readableOf(checkpoint));
  const commands = card.actions.filter(({ name }) => name === "claim" || name === "look");
  const aside =
    card.state === "working"
      ? "the resolver is working on it"
      : card.state === "backlog"
        ? "in the backlog"
        : undefined;
  return (
    <Frame
      id={card.id}
      kind={card.labels.includes("checkpoint:fork_code") ? "Fork" : (kinds[card.kind] ?? card.kind)}
      tone={tones[card.state]}
      title={card.title ?? task?.intent ?? card.id}
      task={card.task}
      aside={aside ?? task?.holder}
    >
      <div class="body">
        {task && holders.length > 0 ? (
          <div class="parties">
            <Party label="Asks" task={task} />
            {holders.map(({ task, path }) => (
              <Party key={task.id} label={`Has ${path}`} task={task} />
            ))}
          </div>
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
    </Frame>
  );
}

export function ReviewCard({ review: { task, proposal, result } }: { review: Review }) {
  const { busy, error, run } = useAction();
  const { isShown, view } = useReading(proposalOf(task.id, proposal));
  const land = () => act("POST /v1/tasks/{task}/land", { task: task.id, proposal });
  return (
    <Frame id={task.id} kind="Review" tone="violet" title={task.intent} task={task.id} aside={task.holder}>
      <div class="body">
        {task.answer && <p class="prose">{task.answer}</p>}
        <p role="status">{result?.summary ?? "It is not checked yet."}</p>
        {result && result.checks.length > 0 && <Checks checks={result.checks} />}
        {view}
      </div>
      <footer>
        {error && <Problem error={error} />}
        <div class="actions">
          <button
            type="button"
            class="primary"
            disabled={busy !== undefined || !isShown}
            onClick={() => run("land", land)}
          >
            Land
          </button>
          <span class="muted">
            {task.parents?.length
              ? `This is only its own change. It is checked and lands with ${task.parents.join(", ")}, and not before.`
              : `It is merged with ${task.target} and checked first.`}
          </span>
        </div>
      </footer>
    </Frame>
  );
}

export function ClosedCard({ card }: { card: CardSummary }) {
  return (
    <Frame
      id={card.id}
      kind="Closed"
      tone={card.resolution ? "green" : "grey"}
      title={card.title ?? card.id}
      task={card.task}
    >
      <div class="body">
        <Ledger card={card} />
        <Notes card={card} />
      </div>
    </Frame>
  );
}
