import type { CardSummary, PullSummary } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { count, truncate, webAddress } from "../format.js";
import { resolverState } from "../inbox/card.js";
import { ResolveNow } from "../inbox/resolve-now.js";
import { Badge, Paths, Problem, type Tone } from "../parts/basics.js";

const states: Record<PullSummary["state"], [Tone, string]> = {
  clean: ["green", "no conflict"],
  conflicted: ["amber", "conflicts"],
  unrelated: ["red", "no merge base"],
  gone: ["grey", "a branch is gone"],
};

interface Props {
  repo: string;
  pull: PullSummary;
  card?: CardSummary;
  workers?: number;
}

export function PullRow({ repo, pull, card, workers }: Props) {
  const { number, title, url, author, branch, base, fork, state, conflicts, offered } = pull;
  const { busy, error, run } = useAction();
  const [tone, stateLabel] = offered ? (["violet", "waits for its author"] as const) : states[state];
  const createCard = () => act("POST /v1/factory/checkpoints/conflicts", { repo, number });
  return (
    <article class="pull" aria-label={`Pull request ${number}`}>
      <div>
        <p>
          <a class="strong" href={webAddress(url)} target="_blank" rel="noreferrer">
            {truncate(title)}
          </a>{" "}
          <span class="muted">#{number}</span>
        </p>
        <p class="meta">
          <Badge tone={tone}>
            {state === "conflicted" && !offered ? count(conflicts.length, "conflict") : stateLabel}
          </Badge>
          {fork && <Badge>fork</Badge>}
          <span>{author}</span>
          <code>
            {branch} → {base}
          </code>
        </p>
        {offered ? (
          <p>
            It is resolved on the branch <code>{offered}</code>, which its author must merge.
          </p>
        ) : (
          <Paths label="Conflicted files" paths={conflicts} />
        )}
      </div>
      {(state === "conflicted" || state === "unrelated") && !offered && (
        <div class="actions">
          {card && (
            <a class="muted" href="/checkpoints">
              {card.id}: {card.state === "blocked" ? "waits for you" : resolverState(card, workers)}
            </a>
          )}
          <a class="button" href={`/resolve/factory-conflicts?${new URLSearchParams({ repo, pr: String(number) })}`}>
            Open the editor
          </a>
          {card?.state === "backlog" && <ResolveNow card={card.id} />}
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
