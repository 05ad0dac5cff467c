import type { Reviewing } from "../../src/api/page-types.js";
import { firstLine, truncate } from "../format.js";
import { Notice } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import { Activity, hasEnded } from "../parts/task.js";

/** The lowest other task of the stack that waits for review. */
export function nextToReview({ stack, standing }: Reviewing) {
  return stack.find(({ task, awaitsReview }) => awaitsReview && task.id !== standing.task.id)?.task;
}

export function Newer({ open }: { open(): void }) {
  return (
    <Notice tone="amber" title="This has changed since you opened it. You are reading the earlier version.">
      <button type="button" aria-keyshortcuts="o" onClick={open}>
        Open the new version
      </button>
    </Notice>
  );
}

function OnTop({ review }: { review: Reviewing }) {
  const { stack, standing } = review;
  const order = stack.map(({ task }) => task.id);
  const next = nextToReview(review);
  const below = next && order.indexOf(next.id) < order.indexOf(standing.task.id) ? next : undefined;
  return (
    <Notice tone="blue" title="This is only its own change. It does not land before the tasks below it.">
      {below && (
        <p>
          Begin at the bottom, with <a href={`/review/${below.id}`}>{firstLine(below.intent, 80)}</a>
        </p>
      )}
    </Notice>
  );
}

/** Where the task stands, if that is anything but a plain wait for this review. */
export function State({ review }: { review: Reviewing }) {
  const { task, stall, awaitsReview, editor } = review.standing;
  if (awaitsReview) return task.parents?.length ? <OnTop review={review} /> : null;
  const open = <a href={`/tasks/${task.id}`}>Open the task</a>;
  if (stall)
    return (
      <Notice tone="amber" title={truncate(stall.message, 2000)}>
        {stall.checks.length > 0 && <Checks checks={stall.checks} />}
        <p class="actions">
          {editor && <a href={editor}>Open the editor</a>}
          {open}
        </p>
      </Notice>
    );
  const tone = task.phase === "landed" ? "green" : task.phase === "held" ? "amber" : hasEnded(task) ? "grey" : "blue";
  const titles: Partial<Record<typeof task.phase, string>> = {
    landed: `It has landed on ${task.target}.`,
    released: "It was released, and does not land.",
    working: "Its work goes on. This is what it last proposed.",
  };
  return (
    <Notice tone={tone} title={titles[task.phase] ?? "It does not wait for a review now."}>
      <p class="actions">
        <Activity task={task} />
        {open}
      </p>
    </Notice>
  );
}
