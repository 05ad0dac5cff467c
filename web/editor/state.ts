import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { ConflictFile } from "../../src/api/page-types.js";
import { blockParser, type Labels } from "./blocks.js";
import { accept, ancestorsShown, jump, type Keep, parsed, parser } from "./commands.js";
import { blockDecorations } from "./decorations.js";
import { ownIndentation } from "./indent.js";

export const language = new Compartment();

const acceptKey = (digit: number, keep: Keep) => ({
  key: `Alt-${digit}`,
  mac: `Ctrl-${digit}`,
  run: (view: EditorView) => accept(view, keep),
  preventDefault: true,
});

const shared = [
  // A lone CR is part of its line, and must not be turned into a line break.
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
  EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[name=style-nonce]")?.nonce ?? ""),
  parsed,
  ancestorsShown,
  blockDecorations,
  lineNumbers(),
  highlightSpecialChars(),
  history(),
  syntaxHighlighting(classHighlighter),
  language.of([]),
  keymap.of([
    { key: "F7", run: jump(1), shift: jump(-1) },
    acceptKey(1, "current"),
    acceptKey(2, "incoming"),
    acceptKey(3, "both"),
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
  ]),
];

export function stateFor(file: ConflictFile, labels: Labels, doc: string): EditorState {
  const label = EditorView.contentAttributes.of({ "aria-label": `Text of ${file.path}`, tabindex: "0" });
  const indentation = ownIndentation(file.path, file.content);
  return EditorState.create({ doc, extensions: [parser.of(blockParser(file, labels)), label, indentation, shared] });
}
