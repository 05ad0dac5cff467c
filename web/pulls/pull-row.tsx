import type { CardSummary, Inbox, PullSummary } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { count, truncate } from "../format.js";
import { useLive } from "../load.js";
import { Badge, Problem, type Tone } from "../parts/basics.js";

const maxPaths = 8;

const states: Record<PullSummary["state"], [Tone, string]> = {
  clean: ["green", "no conflict"],
  conflicted: ["amber", "conflicts"],
  unrelated: ["red", "no merge base"],
  gone: ["grey", "a branch is gone"],
};

/** Asks the forge once a minute, and when a pull request's card closes, but not after every event. */
export function usePulls(inbox: Inbox | undefined) {
  return useLive(
    "GET /v1/pulls",
    {},
    { everyMs: 60_000, onEvents: false, version: inbox?.closed.find(({ pull }) => pull)?.id },
  );
}

export function cardOf(inbox: Inbox | undefined, { number }: PullSummary): CardSummary | undefined {
  return inbox?.checkpoints.find(({ card }) => card.pull?.number === number)?.card;
}

export function PullRow({ repo, pull, card }: { repo: string; pull: PullSummary; card?: CardSummary }) {
  const { number, title, url, author, branch, base, fork, state, conflicts } = pull;
  const { busy, error, run } = useAction();
  const [tone, stateLabel] = states[state];
  const createCard = () => act("POST /v1/factory/checkpoints/conflicts", { repo, number });
  return (
    <article class="pull" aria-label={`Pull request ${number}`}>
      <div>
        <p>
          <a class="strong" href={/^https?:\/\//.test(url) ? url : undefined} target="_blank" rel="noreferrer">
            {truncate(title)}
          </a>{" "}
          <span class="muted">#{number}</span>
        </p>
        <p class="meta">
          <Badge tone={tone}>{state === "conflicted" ? count(conflicts.length, "conflict") : stateLabel}</Badge>
          {fork && <Badge>fork</Badge>}
          <span>{author}</span>
          <code>
            {branch} → {base}
          </code>
        </p>
        {conflicts.length > 0 && (
          <ul class="scope" aria-label="Conflicted files">
            {conflicts.slice(0, maxPaths).map((path) => (
              <li key={path} class="chip">
                {path}
              </li>
            ))}
            {conflicts.length > maxPaths && <li class="muted">+{conflicts.length - maxPaths}</li>}
          </ul>
        )}
      </div>
      {(state === "conflicted" || state === "unrelated") && (
        <div class="actions">
          {card && (
            <a class="muted" href="/checkpoints">
              {card.id}: {card.state === "blocked" ? "waits for you" : card.progress}
            </a>
          )}
          <a class="button" href={`/resolve/factory-conflicts?${new URLSearchParams({ repo, pr: String(number) })}`}>
            Open the editor
          </a>
          {!card && (
            <button
              type="button"
              class="primary"
              title="Creates a card for the resolver"
              disabled={busy !== undefined}
              onClick={() => run("create-card", createCard)}
            >
              Resolve conflicts
            </button>
          )}
        </div>
      )}
      {error && <Problem error={error} />}
    </article>
  );
}
