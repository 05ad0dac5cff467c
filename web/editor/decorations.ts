import type { Range } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { h, render } from "preact";
import { accept, ancestorsShown, type Keep, parsed } from "./commands.js";

const keepOptions: Keep[] = ["current", "incoming", "both"];

class Actions extends WidgetType {
  override get estimatedHeight() {
    return 34;
  }

  toDOM(view: EditorView) {
    const bar = Object.assign(document.createElement("div"), { className: "block-actions" });
    const button = (keep: Keep) =>
      h("button", { type: "button", onClick: () => accept(view, keep, view.posAtDOM(bar)) }, `Accept ${keep}`);
    render(keepOptions.map(button), bar);
    return bar;
  }
}

class Ancestor extends WidgetType {
  private readonly text: string | undefined;

  constructor(text: string | undefined) {
    super();
    this.text = text;
  }

  override eq(other: Ancestor) {
    return other.text === this.text;
  }

  toDOM() {
    const textContent =
      this.text === undefined ? "(not known for an edited block)" : this.text.replace(/\n$/, "") || "(nothing)";
    return Object.assign(document.createElement("div"), { className: "block-ancestor", textContent });
  }
}

const actions = Decoration.widget({ widget: new Actions(), block: true, side: -1 });
const [opening, current, middle, incoming, closing, stray] = [
  "side-current marker",
  "side-current",
  "marker",
  "side-incoming",
  "side-incoming marker",
  "marker stray",
].map((name) => Decoration.line({ class: name })) as [
  Decoration,
  Decoration,
  Decoration,
  Decoration,
  Decoration,
  Decoration,
];

export const blockDecorations = EditorView.decorations.compute([parsed, ancestorsShown], (state) => {
  const { blocks, markers } = state.field(parsed);
  const ranges: Range<Decoration>[] = [];
  const add = (decoration: Decoration, line: number) => ranges.push(decoration.range(state.doc.line(line).from));
  for (const block of blocks) {
    add(actions, block.start);
    add(opening, block.start);
    add(middle, block.middle);
    add(closing, block.end);
    for (let line = block.start + 1; line < block.end; line++)
      if (line !== block.middle) add(line < block.middle ? current : incoming, line);
    if (state.field(ancestorsShown))
      add(Decoration.widget({ widget: new Ancestor(block.ancestor), block: true, side: -1 }), block.middle);
  }
  for (const line of markers) if (!blocks.some(({ start, end }) => start <= line && line <= end)) add(stray, line);
  return Decoration.set(ranges, true);
});
