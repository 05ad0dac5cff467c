import type { Inbox, Pulls } from "../../src/api/page-types.js";
import { useLive } from "../load.js";
import { Await, Empty, Notice, Paged, PageHead } from "../parts/basics.js";
import { cardOf, PullRow, usePulls } from "../pulls/pull-row.js";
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

function Cards({ inbox, pulls }: { inbox: Inbox; pulls?: Pulls }) {
  const { checkpoints, reviews, closed } = inbox;
  const pullsWithoutCard = (pulls?.pulls ?? []).filter((pull) => pull.state === "conflicted" && !cardOf(inbox, pull));
  const cardsWhere = (isBlocked: boolean) =>
    checkpoints
      .filter(({ card }) => (card.state === "blocked") === isBlocked)
      .map((checkpoint) => <CheckpointCard key={checkpoint.card.id} checkpoint={checkpoint} />);
  const forUser = [
    ...cardsWhere(true),
    ...reviews.map((review) => <ReviewCard key={review.task.id} review={review} />),
  ];
  return (
    <>
      {inbox.notes?.map((note) => (
        <Notice key={note} tone="grey" title={note} />
      ))}
      {forUser.length + pullsWithoutCard.length === 0 && (
        <Empty icon="inbox" title="Nothing waits for you">
          <p>Scope violations, escalations, questions, reviews and unresolved conflicts appear here.</p>
        </Empty>
      )}
      <Section title="Waiting for you" cards={forUser} />
      <Section
        title="Pull requests with conflicts"
        cards={pullsWithoutCard.map((pull) => (
          <div key={pull.number} class="panel">
            <PullRow repo={pulls?.repo ?? ""} pull={pull} />
          </div>
        ))}
      />
      <Section title="With the resolver" cards={cardsWhere(false)} />
      <Section title="Recently closed" cards={closed.map((card) => <ClosedCard key={card.id} card={card} />)} />
    </>
  );
}

export function CheckpointsPage() {
  useTitle("Checkpoints");
  const inbox = useLive("GET /v1/factory/checkpoints", {});
  const pulls = usePulls(inbox.data);
  return (
    <div class="reading">
      <PageHead title="Checkpoints" />
      <Await loaded={inbox}>{(inbox) => <Cards inbox={inbox} pulls={pulls.data} />}</Await>
    </div>
  );
}
