import { useState } from "preact/hooks";
import type { Reviewing } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { count, firstLine } from "../format.js";
import { Problem } from "../parts/basics.js";
import { useConfirm } from "../parts/confirm.js";
import { isSuccess } from "../parts/toasts.js";
import { address, navigate } from "../router.js";
import { readTyped } from "../typed.js";
import type { Notebook } from "./notebook.js";
import { RequestChanges } from "./request.js";
import { nextToReview } from "./state.js";
import type { Version } from "./version.js";

interface Props {
  review: Reviewing;
  version?: Version;
  openNewer?(): void;
  notebook: Notebook;
  /** The proposal whose diff is on the page. */
  proposal?: string;
}

/** Release, Request changes and Land. */
export function Answers({ review, version, openNewer, notebook, proposal }: Props) {
  const { standing } = review;
  const { id: task, intent, target, parents } = standing.task;
  const { busy, error, run } = useAction();
  const { confirm, dialog } = useConfirm();
  const [isRequesting, setRequesting] = useState(false);
  const unsent = notebook.written.length;

  const land = async (proposal: string) => {
    const text = `Its agent has not heard your ${count(unsent, "comment")}.`;
    if (unsent > 0 && !(await confirm({ title: "Land it as it is?", text, yes: "Land it" }))) return;
    const [opened, next] = [address.value, nextToReview(review)];
    await run("land", async () => {
      const result = await act("POST /v1/tasks/{task}/land", { task, proposal });
      if (result.outcome === "landed") notebook.markSeen([]);
      if (isSuccess(result) && next && address.value === opened) navigate(`/review/${next.id}`);
    });
  };
  const release = async () => {
    const text = "It ends without landing, and cannot be resumed. Its work stays saved.";
    if (await confirm({ title: `Release “${firstLine(intent, 80)}”?`, text, yes: "Release it" }))
      await run("release", () => act("POST /v1/tasks/{task}/release", { task }));
  };
  return (
    <>
      <div class="actions">
        {standing.awaitsReview && (
          <button type="button" class="danger" disabled={!!busy} onClick={release}>
            Release
          </button>
        )}
        {(standing.awaitsReview || standing.canTell || unsent > 0 || readTyped(`review:${task}`)) && (
          <button type="button" aria-keyshortcuts="r" onClick={() => setRequesting(true)}>
            Request changes
            {unsent > 0 && <span class="badge blue">{unsent}</span>}
          </button>
        )}
        {(standing.awaitsReview || busy === "land") && (
          <button
            type="button"
            class="primary land"
            title={
              parents?.length ? "It lands with the tasks below it" : `It is merged with ${target} and checked first`
            }
            disabled={!!busy || !proposal}
            onClick={() => proposal && land(proposal)}
          >
            {busy === "land" ? "Landing…" : "Land"}
          </button>
        )}
      </div>
      {error && <Problem error={error} />}
      {dialog}
      {isRequesting && (
        <RequestChanges {...{ standing, version, openNewer, notebook }} onClose={() => setRequesting(false)} />
      )}
    </>
  );
}
