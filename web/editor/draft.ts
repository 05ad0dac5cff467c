import type { EditorState } from "@codemirror/state";
import type { ConflictFile } from "../../src/api/page-types.js";
import type { Labels } from "./blocks.js";
import { stateFor } from "./state.js";

interface Stored {
  fingerprint: string;
  text: string;
  isResolved: boolean;
}

/** The work on one file. The browser keeps it for as long as the file merges to the same text. */
export class Draft {
  readonly file: ConflictFile;
  /** Work on an earlier merge of this file, which would undo what has been committed since. */
  readonly outdated?: string;
  isResolved: boolean;
  isSaved = true;
  private readonly key: string;
  private readonly labels: Labels;
  private readonly opening: string;
  private edited?: EditorState;

  constructor(subject: string, file: ConflictFile, labels: Labels) {
    this.file = file;
    this.labels = labels;
    this.key = `ambit:draft:${JSON.stringify([subject, file.path])}`;
    const stored: Stored | null = JSON.parse(localStorage.getItem(this.key) ?? "null");
    const kept = stored?.fingerprint === file.fingerprint ? stored : undefined;
    this.outdated = kept ? undefined : stored?.text;
    this.opening = kept?.text ?? file.content;
    this.isResolved = kept?.isResolved ?? false;
  }

  get state(): EditorState {
    this.edited ??= stateFor(this.file, this.labels, this.opening);
    return this.edited;
  }

  get text(): string {
    return this.edited?.doc.toString() ?? this.opening;
  }

  update(state: EditorState): void {
    const isChanged = state.doc !== this.state.doc;
    this.edited = state;
    if (isChanged) this.mark(false);
  }

  mark(isResolved: boolean): void {
    this.isResolved = isResolved;
    const stored: Stored = { fingerprint: this.file.fingerprint, text: this.text, isResolved };
    try {
      localStorage.setItem(this.key, JSON.stringify(stored));
      this.isSaved = true;
    } catch {
      this.isSaved = false;
    }
  }

  forget(): void {
    localStorage.removeItem(this.key);
  }
}
