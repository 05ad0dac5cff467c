import { isolateHistory } from "@codemirror/commands";
import { Facet, StateEffect, StateField } from "@codemirror/state";
import { type Command, EditorView } from "@codemirror/view";
import type { LocatedBlock, ParsedFile } from "./blocks.js";

export type Keep = "current" | "incoming" | "both";

type Parser = (lines: string[]) => ParsedFile;

export const parser = Facet.define<Parser, Parser>({ combine: ([only]) => only as Parser });

export const parsed = StateField.define<ParsedFile>({
  create: (state) => state.facet(parser)(state.doc.toJSON()),
  update: (old, { docChanged, newDoc, startState }) => (docChanged ? startState.facet(parser)(newDoc.toJSON()) : old),
});

export const showAncestors = StateEffect.define<boolean>();

export const ancestorsShown = StateField.define<boolean>({
  create: () => false,
  update: (old, { effects }) => effects.find((effect) => effect.is(showAncestors))?.value ?? old,
});

function blockAt({ state }: EditorView, position: number): LocatedBlock | undefined {
  const line = state.doc.lineAt(position).number;
  return state.field(parsed).blocks.find(({ start, end }) => start <= line && line <= end);
}

export function accept(view: EditorView, keep: Keep, position = view.state.selection.main.head): boolean {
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
      insert: { current, incoming, both: current + incoming }[keep],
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

/** Moves to the next or previous block, and wraps around. When no block is left, it moves between leftover markers. */
export function jump(step: 1 | -1): Command {
  return (view) => {
    const { doc, selection } = view.state;
    const { blocks, markers } = view.state.field(parsed);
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
