import type { VNode } from "preact";
import type { Desk } from "../desk.js";
import { OpenDrafts } from "../editor/kept-drafts.js";
import { Await, Empty, Paged, PageHead } from "../parts/basics.js";
import { useTitle } from "../router.js";
import { ClosedCard } from "./card.js";
import { ItemCard } from "./item.js";
import { cardItem } from "./items.js";
import { NotifySwitch } from "./notify.js";
import { isAllClear, Unknowns } from "./unknowns.js";

function Section({ title, cards }: { title: string; cards: VNode[] }) {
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

export function InboxPage({ desk }: { desk: Desk }) {
  useTitle("Inbox");
  return (
    <div class="reading">
      <PageHead title="Inbox">
        <span class="grow" />
        <NotifySwitch />
      </PageHead>
      <Await loaded={desk.inbox}>
        {({ checkpoints, closed, workers }) => (
          <>
            <Unknowns desk={desk} />
            {isAllClear(desk) && (
              <Empty icon="inbox" title="Nothing waits for you">
                <p>Reviews, questions, scope violations, failed checks, crashed agents and conflicts appear here.</p>
              </Empty>
            )}
            <Section title="Waiting for you" cards={desk.items.map((item) => <ItemCard key={item.id} item={item} />)} />
            <OpenDrafts repository={desk.board.repository} />
            <Section
              title="With the resolver"
              cards={checkpoints
                .filter(({ card }) => card.state !== "blocked")
                .map((it) => <ItemCard key={it.card.id} item={cardItem(it)} workers={workers} />)}
            />
            <Section title="Recently closed" cards={closed.map((card) => <ClosedCard key={card.id} card={card} />)} />
          </>
        )}
      </Await>
    </div>
  );
}
