import { indentLess, indentMore } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { type Command, keymap } from "@codemirror/view";

const needsTabs = /(^|\/)(GNUm|[Mm])akefile(\.\w+)?$|\.(mk|go)$/;

/** One level of the file's own indentation: a tab, or the step that its lines take most often. */
function unitOf(path: string, text: string): string {
  const indents = text.match(/^[ \t]*(?=[^\s*])/gm) ?? [];
  const startWith = (char: string) => indents.filter((indent) => indent[0] === char).length;
  if (needsTabs.test(path) || startWith("\t") > startWith(" ")) return "\t";
  const steps = new Map<number, number>();
  for (const [index, { length }] of indents.entries()) {
    const step = length - (indents[index - 1]?.length ?? 0);
    if (step > 0) steps.set(step, (steps.get(step) ?? 0) + 1);
  }
  const [[width] = [2]] = [...steps].sort((a, b) => b[1] - a[1]);
  return " ".repeat(width);
}

function type(textFor: (before: string, unit: string) => string): Command {
  return (view) => {
    const { state } = view;
    const { from } = state.selection.main;
    const text = textFor(state.sliceDoc(state.doc.lineAt(from).from, from), state.facet(indentUnit));
    view.dispatch(state.replaceSelection(text), { scrollIntoView: true, userEvent: "input" });
    return true;
  };
}

/** The line's own characters are repeated, since a tab and spaces of the same width may mean different things. */
const newLine = type((before) => `\n${/^[ \t]*/.exec(before)?.[0]}`);
const oneLevel = type((_, unit) => unit);

export function ownIndentation(path: string, text: string): Extension {
  const tab: Command = (view) => (view.state.selection.main.empty ? oneLevel : indentMore)(view);
  return [
    indentUnit.of(unitOf(path, text)),
    keymap.of([
      { key: "Enter", run: newLine, shift: newLine },
      { key: "Tab", run: tab, shift: indentLess },
    ]),
  ];
}
