import type { Desk } from "../desk.js";
import { count } from "../format.js";
import { Await, Paged } from "../parts/basics.js";
import { ItemRow } from "./item.js";
import { NotifySwitch } from "./notify.js";
import { isAllClear, Unknowns } from "./unknowns.js";

/** The inbox at the top of the board. */
export function InboxPanel({ desk }: { desk: Desk }) {
  const { inbox, items } = desk;
  const queued = inbox.data?.checkpoints.filter(({ card }) => card.state === "backlog").length ?? 0;
  return (
    <section class="panel inbox" aria-label="Inbox">
      <header>
        <h2 class="grow">
          Inbox <span class="muted">{items.length || ""}</span>
        </h2>
        {queued > 0 && inbox.data?.workers === 0 && (
          <a class="warning" href="/checkpoints">
            {count(queued, "conflict")} queued, and no worker is running
          </a>
        )}
        <NotifySwitch />
      </header>
      <Await loaded={inbox}>
        {() => (
          <>
            <Unknowns desk={desk} />
            {isAllClear(desk) && <p class="pad muted">Nothing waits for you.</p>}
            <Paged items={items} size={8}>
              {(some) => some.map((item) => <ItemRow key={item.id} item={item} />)}
            </Paged>
          </>
        )}
      </Await>
    </section>
  );
}
