import type { Inbox } from "../../src/api/page-types.js";
import { useLive } from "../live.js";
import { Await, Empty, Paged, PageHead } from "../parts/basics.js";
import { useTitle } from "../router.js";
import { CheckpointCard, ClosedCard, ReviewCard } from "./card.js";

function Section({ title, cards }: { title: string; cards: preact.VNode[] }) {
  if (cards.length === 0) return null;
  return (
    <section class="stack" aria-label={title}>
      <h2 class="section">
        {title} <span class="muted">{cards.length}</span>
      </h2>
      <Paged items={cards} size={10}>
        {(some) => some}
      </Paged>
    </section>
  );
}

function Cards({ inbox: { checkpoints, reviews, closed } }: { inbox: Inbox }) {
  const cardsThat = (areBlocked: boolean) =>
    checkpoints
      .filter(({ card }) => (card.state === "blocked") === areBlocked)
      .map((checkpoint) => <CheckpointCard key={checkpoint.card.id} checkpoint={checkpoint} />);
  const yours = [...cardsThat(true), ...reviews.map((review) => <ReviewCard key={review.task.id} review={review} />)];
  return (
    <>
      {yours.length === 0 && (
        <Empty icon="inbox" title="Nothing waits for you">
          <p>Scope violations, escalations, questions, reviews and stubborn conflicts come here.</p>
        </Empty>
      )}
      <Section title="Waiting for you" cards={yours} />
      <Section title="With the resolver" cards={cardsThat(false)} />
      <Section title="Closed lately" cards={closed.map((card) => <ClosedCard key={card.id} card={card} />)} />
    </>
  );
}

export function CheckpointsPage() {
  useTitle("Checkpoints");
  return (
    <div class="reading">
      <PageHead title="Checkpoints" />
      <Await loaded={useLive("GET /v1/factory/checkpoints", {})}>{(inbox) => <Cards inbox={inbox} />}</Await>
    </div>
  );
}
