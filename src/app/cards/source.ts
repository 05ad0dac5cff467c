import type { Parents } from "../../conflicts/worktree/suspects.js";
import type { AttemptStart, Block, Resolved } from "../../model/cards/resolution.js";

export type Delivery =
  | { kind: "delivered" }
  /** The head is no longer the one that was resolved. */
  | { kind: "stale" }
  /** The merge is still valid, and can be delivered after a person removes the cause. */
  | { kind: "refused"; note: string }
  | { kind: "blocked"; paths: string[]; reason: string };

/** Where a card's head comes from, and where its merge goes. The resolver loop knows nothing else about the subject. */
export interface Source {
  /** The display names of the two sides. */
  names: { current: string; incoming: string };
  /** True if the head is a proposal, whose only parent is the merge base. */
  exactBase: boolean;
  /** Returns the two sides as they are now, or why nothing is left to resolve, or why they cannot be merged. */
  read(): Promise<Parents | { gone: string } | { impossible: string } | { blocked: Block }>;
  /** Records the start of an attempt outside the journal, for cases where the journal may be lost. */
  announce?(start: AttemptStart): Promise<void>;
  /** The purpose of the current side, if its commits do not explain it. */
  intent?: string;
  /** What the incoming side takes out of `base`, without a commit that says so. */
  removals?(base: string): Promise<string[]>;
  commit(tree: string, parents: Parents): Promise<string>;
  /** Closes the card if the delivery succeeds. */
  deliver(resolved: Resolved): Promise<Delivery>;
}
