import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Signal } from "../signal.js";
import { readTyped, useOtherTabs, writeTyped } from "../typed.js";
import { type Comment, parseComments } from "./comments.js";

/** What a reviewer has noted about one task. It is read from the browser's storage, which other tabs write too. */
export class Notebook {
  readonly changed = new Signal(undefined);
  readonly task: string;
  /** The comment that is being written. */
  editing?: string;

  constructor(task: string) {
    this.task = task;
  }

  get comments(): Comment[] {
    return parseComments(readTyped(`comments:${this.task}`));
  }

  /** Those that have text. */
  get written(): Comment[] {
    return this.comments.filter(({ text }) => text.trim());
  }

  /** The fingerprints of the files that are marked as seen. */
  get seen(): Set<string> {
    return new Set(readTyped(`seen:${this.task}`).split(" ").filter(Boolean));
  }

  private store(comments: Comment[]): void {
    writeTyped(`comments:${this.task}`, comments.length > 0 ? JSON.stringify(comments) : "");
  }

  /** Opens one comment for writing, or none. Any other that has no text is dropped. */
  edit(id: string | undefined): void {
    this.store(this.comments.filter((comment) => comment.id === id || comment.text.trim()));
    this.editing = id;
    this.changed.set(undefined);
  }

  /** Begins a comment, or moves the one that has this `id`. */
  begin(place: Omit<Comment, "id" | "text">, id: string = crypto.randomUUID()): void {
    const { comments } = this;
    const text = comments.find((comment) => comment.id === id)?.text ?? "";
    this.store([...comments.filter((comment) => comment.id !== id), { ...place, id, text }]);
    this.edit(id);
  }

  /** It does not redraw the page, since it runs for each key. */
  write(comment: Comment): void {
    const { comments } = this;
    const at = comments.findIndex(({ id }) => id === comment.id);
    this.store(at < 0 ? [...comments, comment] : comments.with(at, comment));
  }

  /** A comment that has been changed since, in another tab, stays. */
  remove(gone: Comment[]): void {
    this.store(this.comments.filter(({ id, text }) => !gone.some((other) => other.id === id && other.text === text)));
    this.changed.set(undefined);
  }

  markSeen(fingerprints: Iterable<string>): void {
    writeTyped(`seen:${this.task}`, [...fingerprints].join(" "));
    this.changed.set(undefined);
  }
}

/** Redraws the component when the notebook changes. */
export function useChanges(notebook: Notebook): void {
  const [, redraw] = useState({});
  useLayoutEffect(() => notebook.changed.listen(() => redraw({})), [notebook]);
}

export function useNotebook(task: string): Notebook {
  const notebook = useMemo(() => new Notebook(task), [task]);
  useChanges(notebook);
  useOtherTabs([`comments:${task}`, `seen:${task}`], () => notebook.changed.set(undefined));
  return notebook;
}
