import type { Parents } from "../../conflicts/worktree/suspects.js";
import type { AttemptStart, Block, Resolved } from "../../model/resolution.js";

export type Delivery =
  | { kind: "delivered" }
  /** The head is no longer the one that was resolved. */
  | { kind: "stale" }
  /** The merge stays good, and can be delivered once a person has made that possible. */
  | { kind: "refused"; note: string }
  | { kind: "blocked"; paths: string[]; reason: string };

/** Where a card's head comes from, and where its merge goes. The loop knows nothing else of it. */
export interface Source {
  /** What to call the two sides. */
  names: { current: string; incoming: string };
  /** The head is a proposal, whose only parent is the merge's base. */
  exactBase: boolean;
  /** The sides as they are now. Or why there is nothing left to resolve, or why they cannot be merged at all. */
  read(): Promise<Parents | { gone: string } | { impossible: string } | { blocked: Block }>;
  /** Records, where the journal may not last, that an attempt begins. */
  announce?(start: AttemptStart): Promise<void>;
  /** What the current side is for, where its commits do not tell. */
  intent?: string;
  commit(tree: string, parents: Parents): Promise<string>;
  /** Closes the card, if it is delivered. */
  deliver(resolved: Resolved): Promise<Delivery>;
}
