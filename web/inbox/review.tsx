import type { Review } from "../../src/api/page-types.js";
import { truncate } from "../format.js";
import { Checks } from "../parts/checks.js";
import { TaskLinks } from "../parts/task.js";

export function ReviewBody({ review: { task, result } }: { review: Review }) {
  const { parents = [] } = task;
  return (
    <>
      <div class="body">
        {task.answer && <blockquote class="prose">{truncate(task.answer, 2000)}</blockquote>}
        <p role="status">{result?.summary ?? "It is not checked yet."}</p>
        {result && result.result !== "pass" && result.checks.length > 0 && <Checks checks={result.checks} />}
      </div>
      <footer>
        <div class="actions">
          <a class="button primary" href={`/review/${task.id}`}>
            Review
          </a>
          {parents.length > 0 && (
            <span class="muted">
              It is on top of <TaskLinks ids={parents} />, and does not land before that.
            </span>
          )}
        </div>
      </footer>
    </>
  );
}
