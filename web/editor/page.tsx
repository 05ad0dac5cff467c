import { useState } from "preact/hooks";
import type { Conflicts, Decided } from "../../src/api/page-types.js";
import { useLoad } from "../load.js";
import { Await, Commands, Empty, Notice, PageHead } from "../parts/basics.js";
import { showToast } from "../parts/toasts.js";
import { address, navigate, useTitle } from "../router.js";
import { KeptDrafts } from "./kept-drafts.js";
import type { KeptDraft } from "./storage.js";
import { type Subject, subjectOf } from "./subject.js";
import { Workbench } from "./workbench.js";

function Unsupported({ conflicts: { title, message, obstacles, commands } }: { conflicts: Conflicts }) {
  return (
    <>
      <PageHead title={title} />
      <Notice tone="amber" title={message}>
        <ul>
          {obstacles.slice(0, 100).map(({ path, why }) => (
            <li key={path}>
              {path && <code class="strong">{path}: </code>}
              {why}
            </li>
          ))}
        </ul>
      </Notice>
      <h2 class="section">Resolve it in a terminal instead</h2>
      <Commands lines={commands} />
    </>
  );
}

function Editor({ subject, repository }: { subject: Subject; repository: string }) {
  const [round, setRound] = useState(0);
  const loaded = useLoad(String(round), subject.load);
  // The person may have gone to another page while the commit was made.
  const opened = address.value;
  const onDone = (result: Decided) => {
    showToast(result);
    if (address.value !== opened) return;
    navigate(result.task ? `/tasks/${result.task.id}` : subject.kind === "pull" ? "/pulls" : "/checkpoints");
  };
  return (
    <Await loaded={loaded}>
      {(conflicts) => {
        const { merging, title, state, message, draftKey } = conflicts;
        const about = { draftKey, repository, title, href: opened.pathname + opened.search };
        const isOpen = (path: string) => merging?.files.some((file) => file.path === path);
        const where = (draft: KeptDraft) => draft.draftKey === draftKey && !isOpen(draft.path);
        return (
          <div class={merging ? "stack" : "reading"}>
            {merging ? (
              <Workbench {...{ subject, about, merging, onDone }} onReload={() => setRound(round + 1)} />
            ) : state === "unsupported" ? (
              <Unsupported conflicts={conflicts} />
            ) : (
              <Empty icon="inbox" title="Nothing to edit">
                <p>{message}</p>
              </Empty>
            )}
            <KeptDrafts title="Your work that cannot be edited here now" where={where} />
          </div>
        );
      }}
    </Await>
  );
}

export function EditorPage({ query, repository }: { query: URLSearchParams; repository: string }) {
  useTitle("Resolve conflicts");
  const subject = subjectOf(query);
  if (subject) return <Editor subject={subject} repository={repository} />;
  return (
    <Empty icon="alert" title="The address does not say what to resolve">
      <Commands lines={["?repo=OWNER/NAME&pr=NUMBER", "?task=TASK", "?branch=BRANCH&base=BASE"]} />
    </Empty>
  );
}
