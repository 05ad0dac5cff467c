import { undo, undoDepth } from "@codemirror/commands";
import { type Command, EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { count, truncate } from "../format.js";
import { Badge, Notice } from "../parts/basics.js";
import { Icon, type IconName } from "../parts/icons.js";
import type { Labels } from "./blocks.js";
import { ancestorsShown, jump, parsed, replaceText, showAncestors } from "./commands.js";
import type { Draft } from "./draft.js";
import { languageOf } from "./languages.js";
import { OtherDrafts } from "./other-drafts.js";
import { language } from "./state.js";

const modifier = /Mac/.test(navigator.platform) ? "Ctrl" : "Alt";

function Intents({ side, name, intents }: { side: keyof Labels; name: string; intents: string[] }) {
  return (
    <section class={`intents ${side}`} aria-label={`Why the ${side} side changed it`}>
      <p class="meta">
        <span class="label">{side}</span>
        <code class="clip strong">{name}</code>
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <ul tabIndex={0}>
        {intents.map((intent) => (
          <li key={intent}>{truncate(intent, 1000)}</li>
        ))}
      </ul>
    </section>
  );
}

function useView(draft: Draft, onChange: () => void) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  useLayoutEffect(() => {
    const opened = new EditorView({
      state: draft.state,
      parent: parent.current as HTMLElement,
      dispatchTransactions(transactions, target) {
        target.update(transactions);
        draft.update(target.state);
        onChange();
      },
    });
    view.current = opened;
    const { blocks } = opened.state.field(parsed);
    if (blocks[0]?.start !== opened.state.doc.lineAt(opened.state.selection.main.head).number) jump(1)(opened);
    opened.focus();
    let isOpen = true;
    void languageOf(draft.file.path).then(
      (found) => isOpen && opened.dispatch({ effects: language.reconfigure(found ?? []) }),
    );
    return () => {
      isOpen = false;
      opened.destroy();
    };
  }, [draft]);
  return { parent, run: (command: (view: EditorView) => unknown) => view.current && command(view.current) };
}

interface Props {
  draft: Draft;
  labels: Labels;
  onChange(): void;
  onResolved(): void;
}

export function FilePane({ draft, labels, onChange, onResolved }: Props) {
  const { parent, run } = useView(draft, onChange);
  const { file, state, isResolved } = draft;
  const { blocks, markers } = state.field(parsed);
  const left = blocks.length > 0 ? count(blocks.length, "block") : count(markers.length, "marker");
  const tool = (label: string, icon: IconName, command: Command, isOn: boolean) => (
    <button type="button" class="quiet" aria-label={label} title={label} disabled={!isOn} onClick={() => run(command)}>
      <Icon name={icon} />
    </button>
  );
  const areShown = state.field(ancestorsShown);
  return (
    <section class="panel pane" aria-label="File">
      <header>
        <h2 class="grow">
          <code>{file.path}</code>
        </h2>
        <span role="status">
          {markers.length > 0 ? <Badge tone="amber">{left} left</Badge> : <Badge tone="green">no marker left</Badge>}
        </span>
        <div class="tools">
          {tool("Previous block", "up", jump(-1), markers.length > 0)}
          {tool("Next block", "down", jump(1), markers.length > 0)}
          {tool("Undo", "undo", undo, undoDepth(state) > 0)}
        </div>
        <button
          type="button"
          aria-pressed={areShown}
          onClick={() => run((view) => view.dispatch({ effects: showAncestors.of(!areShown) }))}
        >
          Common ancestor
        </button>
        <button type="button" class="primary" disabled={markers.length > 0 || isResolved} onClick={onResolved}>
          {isResolved ? "Resolved" : "Mark as resolved"}
        </button>
      </header>
      <div class="sides">
        <Intents side="current" name={labels.current} intents={file.intents.current} />
        <Intents side="incoming" name={labels.incoming} intents={file.intents.incoming} />
      </div>
      {file.detail && <Notice tone="amber" title={file.detail} />}
      {!draft.isSaved && (
        <Notice tone="amber" title="The browser has no room to keep this work. A reload would lose it." />
      )}
      <OtherDrafts draft={draft} onUse={(text) => run(replaceText(text))} onChange={onChange} />
      <div class="text" ref={parent} />
      <p class="keys meta">
        <span>
          <kbd>F7</kbd> next block
        </span>
        {["current", "incoming", "both"].map((keep, index) => (
          <span key={keep}>
            <kbd>{`${modifier}+${index + 1}`}</kbd> {keep}
          </span>
        ))}
        <span>
          <kbd>Esc</kbd> <kbd>Tab</kbd> leave the text
        </span>
      </p>
    </section>
  );
}
