import { isolateHistory } from "@codemirror/commands";
import { Facet, StateEffect, StateField } from "@codemirror/state";
import { type Command, EditorView } from "@codemirror/view";
import type { Found, Reading } from "./blocks.js";

export type Pick = "current" | "incoming" | "both";

type Reader = (lines: string[]) => Reading;

export const reader = Facet.define<Reader, Reader>({ combine: ([only]) => only as Reader });

export const reading = StateField.define<Reading>({
  create: (state) => state.facet(reader)(state.doc.toJSON()),
  update: (old, { docChanged, newDoc, startState }) => (docChanged ? startState.facet(reader)(newDoc.toJSON()) : old),
});

export const showAncestors = StateEffect.define<boolean>();

export const ancestorsShown = StateField.define<boolean>({
  create: () => false,
  update: (old, { effects }) => effects.find((effect) => effect.is(showAncestors))?.value ?? old,
});

function blockAt({ state }: EditorView, position: number): Found | undefined {
  const line = state.doc.lineAt(position).number;
  return state.field(reading).blocks.find(({ start, end }) => start <= line && line <= end);
}

export function accept(view: EditorView, pick: Pick, position = view.state.selection.main.head): boolean {
  const block = blockAt(view, position);
  if (!block) return false;
  const { doc } = view.state;
  const between = (from: number, to: number) => doc.sliceString(doc.line(from + 1).from, doc.line(to).from);
  const [current, incoming] = [between(block.start, block.middle), between(block.middle, block.end)];
  const from = doc.line(block.start).from;
  view.dispatch({
    changes: {
      from,
      to: Math.min(doc.length, doc.line(block.end).to + 1),
      insert: { current, incoming, both: current + incoming }[pick],
    },
    selection: { anchor: from },
    annotations: isolateHistory.of("full"),
  });
  view.focus();
  return true;
}

export function replaceText(insert: string): Command {
  return (view) => {
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: isolateHistory.of("full") });
    view.focus();
    return true;
  };
}

/** Goes round the blocks, and then round the markers that an edit has left behind. */
export function jump(step: 1 | -1): Command {
  return (view) => {
    const { doc, selection } = view.state;
    const { blocks, markers } = view.state.field(reading);
    const stops = blocks.length > 0 ? blocks.map(({ start }) => start) : markers;
    const inOrder = step === 1 ? stops : stops.toReversed();
    const here = doc.lineAt(selection.main.head).number;
    const next = inOrder.find((line) => (line - here) * step > 0) ?? inOrder[0];
    if (next === undefined) return true;
    const anchor = doc.line(next).from;
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 120 }) });
    view.focus();
    return true;
  };
}
