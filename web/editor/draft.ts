import type { EditorState } from "@codemirror/state";
import type { ConflictFile } from "../../src/api/page-types.js";
import type { Labels } from "./blocks.js";
import { carry } from "./carry.js";
import { stateFor } from "./state.js";
import { type About, drop, isStored, keyPrefixFor, save, thisTab, type Version, versionsUnder } from "./storage.js";

export interface OtherDraft extends Version {
  /** True if the draft was made for an earlier merge of this file. Using it would undo newer commits. */
  isOutdated: boolean;
}

/** The user's edits to one file. It continues from a saved version, if the file still has the same conflicts. */
export class Draft {
  readonly file: ConflictFile;
  isResolved: boolean;
  private readonly about: About;
  private readonly keyPrefix: string;
  private readonly labels: Labels;
  private readonly initialText: string;
  private key?: string;
  private otherVersions: OtherDraft[] = [];
  private edited?: EditorState;

  constructor(about: About, file: ConflictFile, labels: Labels) {
    this.about = about;
    this.file = file;
    this.labels = labels;
    this.keyPrefix = keyPrefixFor(about.draftKey, file.path);
    const usable = this.versions().filter(({ isOutdated }) => !isOutdated);
    const kept = usable.find(({ tab }) => tab === thisTab) ?? usable[0];
    this.key = kept?.key;
    this.initialText = kept?.text ?? file.content;
    this.isResolved = kept?.isResolved ?? false;
    this.findOthers();
  }

  get state(): EditorState {
    this.edited ??= stateFor(this.file, this.labels, this.initialText);
    return this.edited;
  }

  get text(): string {
    return this.edited?.doc.toString() ?? this.initialText;
  }

  get isSaved(): boolean {
    return this.key === undefined || isStored(this.key);
  }

  /** Drafts that differ from this one, from another tab or an earlier merge. They stay until they are discarded. */
  get others(): OtherDraft[] {
    return this.otherVersions.filter(({ text }) => text !== this.file.content && text !== this.text);
  }

  private versions(): OtherDraft[] {
    return versionsUnder(this.keyPrefix).map((version) => {
      const text = version.origin === this.file.content ? version.text : carry(version, this.file, this.labels);
      return { ...version, text: text ?? version.text, isOutdated: text === undefined };
    });
  }

  isAffectedBy(key: string | null): boolean {
    return key?.startsWith(this.keyPrefix) ?? true;
  }

  findOthers(): void {
    this.otherVersions = this.versions().filter(({ key }) => key !== this.key);
  }

  update(state: EditorState): void {
    const isChanged = state.doc !== this.state.doc;
    this.edited = state;
    if (isChanged) this.mark(false);
  }

  mark(isResolved: boolean): void {
    this.isResolved = isResolved;
    const saved = {
      about: this.about,
      origin: this.file.content,
      text: this.text,
      isResolved,
      tab: thisTab,
      at: Date.now(),
    };
    this.key = save(this.keyPrefix, saved, this.key);
  }

  discard({ key }: Version): void {
    drop(key);
    // Save again: if the other tab continued from this draft, it replaced this draft's only saved copy.
    if (this.key) this.mark(this.isResolved);
    this.findOthers();
  }

  forget(): void {
    for (const { key } of versionsUnder(this.keyPrefix)) drop(key);
  }
}
