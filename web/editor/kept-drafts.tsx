// Typed work that no editor has open. The inbox shows it too, so this must not import CodeMirror.

import { useState } from "preact/hooks";
import { clock, firstLine } from "../format.js";
import { Output, Panel } from "../parts/basics.js";
import { useConfirm } from "../parts/confirm.js";
import { allDrafts, drop, type KeptDraft } from "./storage.js";

/** The text is drawn only on request, since it may be megabytes. */
export function Folded({ label, text }: { label: string; text: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {isOpen && <Output label={label}>{text}</Output>}
    </details>
  );
}

interface Props {
  title: string;
  where(draft: KeptDraft): boolean;
  /** Whether each conflict links to its editor. */
  hasLinks?: boolean;
}

export function KeptDrafts({ title, where, hasLinks }: Props) {
  const [drafts, setDrafts] = useState(allDrafts);
  const { confirm, dialog } = useConfirm();
  const shown = drafts.filter(where);
  if (shown.length === 0) return null;
  const discard = async (some: KeptDraft[]) => {
    const text = `What you typed in ${some.map(({ path }) => path).join(", ")} is deleted.`;
    if (!(await confirm({ title: "Discard this draft?", text, yes: "Discard it" }))) return;
    for (const { key } of some) drop(key);
    setDrafts(allDrafts());
  };
  const drawConflict = (draftKey: string) => {
    const own = shown.filter((draft) => draft.draftKey === draftKey);
    const { about, at } = own[0] as KeptDraft;
    return (
      <li key={draftKey}>
        <p class="actions">
          <span class="strong">{firstLine(about?.title ?? "A conflict")}</span>
          <span class="muted grow">{clock(at)}</span>
          {hasLinks && about && (
            <a class="button small" href={about.href}>
              Continue
            </a>
          )}
          <button type="button" class="quiet small" onClick={() => discard(own)}>
            Discard
          </button>
        </p>
        {own.map(({ key, path, text }) => (
          <Folded key={key} label={`Your text of ${path}`} text={text} />
        ))}
      </li>
    );
  };
  return (
    <Panel title={title}>
      <ul class="kept-drafts">{[...new Set(shown.map(({ draftKey }) => draftKey))].map(drawConflict)}</ul>
      {dialog}
    </Panel>
  );
}

export function OpenDrafts({ repository }: { repository: string }) {
  const where = ({ about }: KeptDraft) => (about?.repository ?? repository) === repository;
  return <KeptDrafts title="Merges that you have begun" where={where} hasLinks />;
}
