import { ReviewCard } from "../checkpoints/card.js";
import { useLive } from "../load.js";
import { Await, Empty } from "../parts/basics.js";
import { useTitle } from "../router.js";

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
