import { useState } from "preact/hooks";
import { Badge } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { TaskLink } from "../parts/task.js";
import { PullRow } from "../pulls/pull-row.js";
import { CardBody } from "./card.js";
import type { Item } from "./items.js";
import { ReviewBody } from "./review.js";
import { StallBody } from "./stall.js";

function Body({ item, workers }: { item: Item; workers?: number }) {
  switch (item.of) {
    case "card":
      return <CardBody checkpoint={item.checkpoint} workers={workers} />;
    case "review":
      return <ReviewBody review={item.review} />;
    case "stall":
      return <StallBody standing={item.standing} stall={item.stall} />;
    case "pull":
      return <PullRow repo={item.repo} pull={item.pull} />;
  }
}

/** An item with its evidence and its actions. */
export function ItemCard({ item, workers }: { item: Item; workers?: number }) {
  const { id, kind, tone, title, task } = item;
  return (
    <article class="panel card" aria-label={`${kind} ${id}`}>
      <header>
        <Badge tone={tone}>{kind}</Badge>
        <h3 class="grow">{title}</h3>
        <p class="meta">
          {task && <TaskLink id={task} />}
          {id !== task && <span class="id">{id}</span>}
        </p>
      </header>
      <Body item={item} workers={workers} />
    </article>
  );
}

/** The ids of the rows that are open. An item may leave the inbox and come back, and the person may go and come back. */
const opened = new Set<string>();

/** An item in one line, which opens in place. */
export function ItemRow({ item }: { item: Item }) {
  const { id, kind, tone, title, summary, task } = item;
  const [isOpen, setOpen] = useState(opened.has(id));
  const toggle = () => {
    if (isOpen) opened.delete(id);
    else opened.add(id);
    setOpen(!isOpen);
  };
  return (
    <article class="card row" aria-label={`${kind} ${id}`}>
      <header>
        <button type="button" class="opener" aria-expanded={isOpen} onClick={toggle}>
          <Icon name={isOpen ? "down" : "right"} />
          <span class="kind">
            <Badge tone={tone}>{kind}</Badge>
          </span>
          <span class="strong clip">{title}</span>
          <span class="muted clip grow">{!isOpen && summary.slice(0, 300)}</span>
        </button>
        {item.of === "review" && !isOpen && (
          <a class="button small" href={`/review/${id}`}>
            Review
          </a>
        )}
        {task && <TaskLink id={task} />}
      </header>
      {isOpen && <Body item={item} />}
    </article>
  );
}
