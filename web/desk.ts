import type { Board, Inbox, Pulls } from "../src/api/page-types.js";
import { type Item, itemsOf } from "./inbox/items.js";
import { type Loaded, useLive } from "./load.js";

/** What every page shares. */
export interface Desk {
  board: Board;
  inbox: Loaded<Inbox>;
  pulls: Loaded<Pulls>;
  /** What waits for a person. */
  items: Item[];
}

export function useDesk(board: Board): Desk {
  // A process that dies writes no event, but changes the board's count.
  const inbox = useLive("GET /v1/factory/checkpoints", {}, { version: board.decisions });
  // The forge is asked once a minute, and when a pull request's card closes, but not after every event.
  const version = inbox.data?.closed.find(({ pull }) => pull)?.id;
  const pulls = useLive("GET /v1/pulls", {}, { everyMs: 60_000, onEvents: false, version });
  return { board, inbox, pulls, items: inbox.data ? itemsOf(inbox.data, pulls.data) : [] };
}
