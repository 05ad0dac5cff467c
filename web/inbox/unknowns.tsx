import type { Desk } from "../desk.js";
import { Notice, Problem } from "../parts/basics.js";

/** Nothing is known to wait, and nothing is unknown. */
export function isAllClear({ items, pulls }: Desk): boolean {
  return items.length === 0 && pulls.data !== undefined && !pulls.error;
}

/** Why the inbox may be incomplete. */
export function Unknowns({ desk: { inbox, pulls, items } }: { desk: Desk }) {
  return (
    <>
      {inbox.data?.notes?.map((note) => (
        <Notice key={note} tone="grey" title={note} />
      ))}
      {pulls.error && pulls.error.code !== "offline" && (
        <Problem error={pulls.error}>
          <p>Pull requests with conflicts may be missing here.</p>
          <button type="button" onClick={pulls.reload}>
            Try again
          </button>
        </Problem>
      )}
      {items.length === 0 && !pulls.data && !pulls.error && <p class="loading">Looking at the pull requests…</p>}
    </>
  );
}
