import { useEffect } from "preact/hooks";
import type { Inbox, Pulls } from "../../src/api/page-types.js";
import type { Desk } from "../desk.js";
import { cardOf } from "../inbox/items.js";
import { Await, Empty, Paged, PageHead } from "../parts/basics.js";
import { useTitle } from "../router.js";
import { PullRow } from "./pull-row.js";

function List({ found: { repo, pulls, message, hints = [] }, inbox }: { found: Pulls; inbox?: Inbox }) {
  if (!repo || pulls.length === 0)
    return (
      <Empty icon="pull" title={repo ? "No pull request is open" : "No forge is set up"}>
        {(repo ? [] : [message, ...hints]).map((line) => (
          <p key={line}>{line}</p>
        ))}
      </Empty>
    );
  const conflictedFirst = pulls.toSorted((a, b) => Number(a.state === "clean") - Number(b.state === "clean"));
  return (
    <div class="panel">
      <Paged items={conflictedFirst} size={50}>
        {(some) =>
          some.map((pull) => (
            <PullRow key={pull.number} repo={repo} pull={pull} card={cardOf(inbox, pull)} workers={inbox?.workers} />
          ))
        }
      </Paged>
    </div>
  );
}

export function PullsPage({ desk: { inbox, pulls } }: { desk: Desk }) {
  useTitle("Pull requests");
  useEffect(() => void (pulls.data && pulls.reload?.()), []);
  return (
    <div class="reading">
      <PageHead title="Pull requests">
        <p class="muted">{pulls.data?.repo}</p>
      </PageHead>
      <Await loaded={pulls}>{(found) => <List found={found} inbox={inbox.data} />}</Await>
    </div>
  );
}
