import { act, useAction } from "../act.js";
import { Problem } from "../parts/basics.js";

/** Runs the resolver in the server, for a card that no worker has taken. */
export function ResolveNow({ card }: { card: string }) {
  const { busy, error, run } = useAction();
  const work = () => act("POST /v1/cards/{card}/work", { card });
  return (
    <>
      <button type="button" disabled={busy !== undefined} onClick={() => run("work", work)}>
        Resolve it now
      </button>
      {error && <Problem error={error} />}
    </>
  );
}
