import type { CardSummary, Inbox, PullSummary } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { brief, count } from "../format.js";
import { useLive } from "../live.js";
import { Badge, Problem, type Tone } from "../parts/basics.js";
import { announce, useAction } from "../parts/toasts.js";

const mostPaths = 8;

const states: Record<PullSummary["state"], [Tone, string]> = {
  clean: ["green", "no conflict"],
  conflicted: ["amber", "conflicts"],
  unrelated: ["red", "no merge base"],
  gone: ["grey", "a branch is gone"],
};

/** The forge is asked once a minute, and when a pull request's card closes. Never at every event. */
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
  const [tone, words] = states[state];
  const file = async () => announce(await call("POST /v1/factory/checkpoints/conflicts", { repo, number }));
  return (
    <article class="pull" aria-label={`Pull request ${number}`}>
      <div>
        <p>
          <a class="strong" href={/^https?:\/\//.test(url) ? url : undefined} target="_blank" rel="noreferrer">
            {brief(title)}
          </a>{" "}
          <span class="muted">#{number}</span>
        </p>
        <p class="meta">
          <Badge tone={tone}>{state === "conflicted" ? count(conflicts.length, "conflict") : words}</Badge>
          {fork && <Badge>fork</Badge>}
          <span>{author}</span>
          <code>
            {branch} → {base}
          </code>
        </p>
        {conflicts.length > 0 && (
          <ul class="scope" aria-label="Conflicted files">
            {conflicts.slice(0, mostPaths).map((path) => (
              <li key={path} class="chip">
                {path}
              </li>
            ))}
            {conflicts.length > mostPaths && <li class="muted">+{conflicts.length - mostPaths}</li>}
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
              title="Files a card for the resolver"
              disabled={busy !== undefined}
              onClick={() => run("file", file)}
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
