import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Decided, Merging } from "../../src/api/page-types.js";
import { count } from "../format.js";
import { Badge, Empty } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { isSuccess } from "../parts/toasts.js";
import { CommitDialog } from "./commit-dialog.js";
import { Draft } from "./draft.js";
import { FilePane } from "./file-pane.js";
import { type About, dropExpired } from "./storage.js";
import type { Subject } from "./subject.js";
import { type Sides, WholeFiles } from "./whole-files.js";

interface Props {
  subject: Subject;
  about: About;
  merging: Merging;
  onReload(): void;
  onDone(result: Decided): void;
}

function Lockfiles(props: { merging: Merging; chosen: string[]; onChange(chosen: string[]): void }) {
  const { merging, chosen, onChange } = props;
  return merging.lockfiles.map(({ path, tool, command }) => (
    <div key={path} class="aside-note">
      <code class="strong">{path}</code>
      <p class="muted">A lockfile is not edited. The copy from {merging.base.name} is used.</p>
      <label class="with-icon" title={command}>
        <input
          type="checkbox"
          checked={chosen.includes(path)}
          onChange={(event) =>
            onChange(event.currentTarget.checked ? [...chosen, path] : chosen.filter((it) => it !== path))
          }
        />
        Regenerate it with {tool}
      </label>
    </div>
  ));
}

export function Workbench({ subject, about, merging, onReload, onDone }: Props) {
  const { head: current, base: incoming, files, merged } = merging;
  const labels = { current: current.name, incoming: incoming.name };
  const drafts = useMemo(() => {
    dropExpired();
    return files.map((file) => new Draft(about, file, labels));
  }, []);
  const nextOpen = () => drafts.find(({ isResolved }) => !isResolved);
  const [shown, show] = useState(nextOpen() ?? drafts[0]);
  const [regenerate, setRegenerate] = useState<string[]>([]);
  const [sides, setSides] = useState<Sides>(new Map());
  const [isCommitting, setCommitting] = useState(false);
  const [, setVersion] = useState(0);
  const redraw = () => setVersion((version) => version + 1);
  useLayoutEffect(() => {
    const onOtherTab = ({ key }: StorageEvent) => {
      for (const draft of drafts) if (draft.isAffectedBy(key)) draft.findOthers();
      redraw();
    };
    addEventListener("storage", onOtherTab);
    return () => removeEventListener("storage", onOtherTab);
  }, []);
  const resolved = drafts.filter(({ isResolved }) => isResolved).length + sides.size;
  const total = drafts.length + merging.wholeFiles.length;
  const commitButton = useRef<HTMLButtonElement>(null);
  const isReady = resolved === total;
  // The focus moves in the same render. A frame later, the user may be typing in the text again.
  useLayoutEffect(
    () => void (isReady && !document.activeElement?.matches("[type=radio]") && commitButton.current?.focus()),
    [isReady],
  );
  const markResolved = (draft: Draft) => {
    draft.mark(true);
    show(nextOpen() ?? draft);
    redraw();
  };
  const finish = (result: Decided) => {
    // What the queue has turned away stays in reach, among the drafts in the inbox.
    if (isSuccess(result)) for (const draft of drafts) draft.forget();
    onDone(result);
  };
  return (
    <div class="workbench">
      <header class="page-head">
        <h1 class="grow">{about.title}</h1>
        <p class="muted">
          {resolved} of {count(total, "file")} resolved
        </p>
        <button
          type="button"
          class="primary"
          ref={commitButton}
          disabled={!isReady}
          onClick={() => setCommitting(true)}
        >
          Commit merge
        </button>
      </header>
      <nav class="panel files" aria-label="Conflicted files">
        {drafts.map((draft) => (
          <button key={draft.file.path} type="button" aria-current={draft === shown} onClick={() => show(draft)}>
            <span
              class={draft.isResolved ? "plus" : "warning"}
              role="img"
              aria-label={draft.isResolved ? "Resolved" : "Open"}
            >
              <Icon name={draft.isResolved ? "check" : "alert"} />
            </span>
            <code class="grow">{draft.file.path}</code>
            {draft.others.length > 0 && <Badge tone="amber">{count(draft.others.length, "other draft")}</Badge>}
            <span class="muted">{draft.file.blocks.length || ""}</span>
          </button>
        ))}
        <WholeFiles merging={merging} sides={sides} onChange={setSides} />
        <Lockfiles merging={merging} chosen={regenerate} onChange={setRegenerate} />
        {merged.map(({ path, rule }) => (
          <div key={path + rule} class="aside-note">
            <code class="strong">{path}</code>
            <p class="muted">Merged by the rule for {rule}.</p>
          </div>
        ))}
      </nav>
      {shown ? (
        <FilePane
          key={shown.file.path}
          draft={shown}
          labels={labels}
          onChange={redraw}
          onResolved={() => markResolved(shown)}
        />
      ) : (
        <Empty icon="check" title="No file needs editing">
          <p>{isReady ? "The merge is ready to commit." : "Choose a side for each file in the list."}</p>
        </Empty>
      )}
      {isCommitting && (
        <CommitDialog
          {...{ subject, merging, onReload }}
          resolution={{
            head: current.commit,
            base: incoming.commit,
            files: drafts.map(({ file, text }) => ({ path: file.path, content: text })),
            sides: [...sides].map(([path, side]) => ({ path, side })),
            regenerate,
          }}
          discards={drafts.filter(({ others }) => others.length > 0).map(({ file }) => file.path)}
          onClose={() => setCommitting(false)}
          onDone={finish}
        />
      )}
    </div>
  );
}
