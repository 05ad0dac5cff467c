import type { EditorState } from "@codemirror/state";
import type { ConflictFile } from "../../src/api/page-types.js";
import type { Labels } from "./blocks.js";
import { carry } from "./carry.js";
import { drop, isStored, save, shelfFor, thisTab, type Version, versionsOn } from "./shelf.js";
import { stateFor } from "./state.js";

export interface Other extends Version {
  /** It is work on an earlier merge of this file, and would undo what has been committed since. */
  isOutdated: boolean;
}

/** The work on one file. It goes on from a saved version, if the file still has the same conflicts. */
export class Draft {
  readonly file: ConflictFile;
  isResolved: boolean;
  private readonly shelf: string;
  private readonly labels: Labels;
  private readonly opening: string;
  private key?: string;
  private rest: Other[] = [];
  private edited?: EditorState;

  constructor(draftKey: string, file: ConflictFile, labels: Labels) {
    this.file = file;
    this.labels = labels;
    this.shelf = shelfFor(draftKey, file.path);
    const usable = this.versions().filter(({ isOutdated }) => !isOutdated);
    const kept = usable.find(({ tab }) => tab === thisTab) ?? usable[0];
    this.key = kept?.key;
    this.opening = kept?.text ?? file.content;
    this.isResolved = kept?.isResolved ?? false;
    this.findOthers();
  }

  get state(): EditorState {
    this.edited ??= stateFor(this.file, this.labels, this.opening);
    return this.edited;
  }

  get text(): string {
    return this.edited?.doc.toString() ?? this.opening;
  }

  get isSaved(): boolean {
    return this.key === undefined || isStored(this.key);
  }

  /** Work that this draft lacks: another tab's, or from an earlier merge. It stays until it is discarded. */
  get others(): Other[] {
    return this.rest.filter(({ text }) => text !== this.file.content && text !== this.text);
  }

  private versions(): Other[] {
    return versionsOn(this.shelf).map((version) => {
      const text = version.origin === this.file.content ? version.text : carry(version, this.file, this.labels);
      return { ...version, text: text ?? version.text, isOutdated: text === undefined };
    });
  }

  isKeptAt(key: string | null): boolean {
    return key?.startsWith(this.shelf) ?? true;
  }

  findOthers(): void {
    this.rest = this.versions().filter(({ key }) => key !== this.key);
  }

  update(state: EditorState): void {
    const isChanged = state.doc !== this.state.doc;
    this.edited = state;
    if (isChanged) this.mark(false);
  }

  mark(isResolved: boolean): void {
    this.isResolved = isResolved;
    const saved = { origin: this.file.content, text: this.text, isResolved, tab: thisTab, at: Date.now() };
    this.key = save(this.shelf, saved, this.key);
  }

  discard({ key }: Version): void {
    drop(key);
    // The other tab may have gone on from this draft, and so have had its only saved copy.
    if (this.key) this.mark(this.isResolved);
    this.findOthers();
  }

  forget(): void {
    for (const { key } of versionsOn(this.shelf)) drop(key);
  }
}
