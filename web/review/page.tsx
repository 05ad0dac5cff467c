import type { Review } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { firstLine } from "../format.js";
import { useLive } from "../load.js";
import { Await, Empty, Problem } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import { proposalOf, useReading } from "../parts/reading.js";
import { useTitle } from "../router.js";

function ReviewCard({ review: { task, proposal, result } }: { review: Review }) {
  const { busy, error, run } = useAction();
  const { isShown, view } = useReading(proposalOf(task.id, proposal));
  const land = () => act("POST /v1/tasks/{task}/land", { task: task.id, proposal });
  return (
    <article class="panel card" aria-label={`Review ${task.id}`}>
      <header>
        <h1>{firstLine(task.intent)}</h1>
      </header>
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
    </article>
  );
}

export function ReviewPage({ task }: { task: string }) {
  useTitle(`Review ${task}`);
  return (
    <Await loaded={useLive("GET /v1/factory/checkpoints", {})}>
      {({ reviews }) => {
        const review = reviews.find((review) => review.task.id === task);
        if (review) return <ReviewCard review={review} />;
        return (
          <Empty icon="inbox" title="This task does not wait for a review">
            <a href={`/tasks/${task}`}>Open the task</a>
          </Empty>
        );
      }}
    </Await>
  );
}
