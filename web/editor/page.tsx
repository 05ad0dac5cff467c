import { useEffect, useState } from "preact/hooks";
import type { Conflicts, Decided } from "../../src/api/page-types.js";
import { asApiError } from "../api.js";
import type { Loaded } from "../load.js";
import { Await, Commands, Empty, Notice, PageHead } from "../parts/basics.js";
import { showToast } from "../parts/toasts.js";
import { address, navigate, useTitle } from "../router.js";
import { type Subject, subjectOf } from "./subject.js";
import { Workbench } from "./workbench.js";

function Unsupported({ conflicts: { title, message, obstacles, commands } }: { conflicts: Conflicts }) {
  return (
    <div class="reading">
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
    </div>
  );
}

function Editor({ subject }: { subject: Subject }) {
  const [loaded, setLoaded] = useState<Loaded<Conflicts>>({});
  const load = () => {
    setLoaded({});
    subject.load().then(
      (data) => setLoaded({ data }),
      (error) => setLoaded({ error: asApiError(error) }),
    );
  };
  useEffect(load, []);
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
        if (merging) return <Workbench {...{ subject, title, merging, draftKey, onDone }} onReload={load} />;
        if (state === "unsupported") return <Unsupported conflicts={conflicts} />;
        return (
          <Empty icon="inbox" title="Nothing to edit">
            <p>{message}</p>
          </Empty>
        );
      }}
    </Await>
  );
}

export function EditorPage({ query }: { query: URLSearchParams }) {
  useTitle("Resolve conflicts");
  const subject = subjectOf(query);
  if (subject) return <Editor subject={subject} />;
  return (
    <Empty icon="alert" title="The address does not say what to resolve">
      <Commands lines={["?repo=OWNER/NAME&pr=NUMBER", "?task=TASK", "?branch=BRANCH&base=BASE"]} />
    </Empty>
  );
}
