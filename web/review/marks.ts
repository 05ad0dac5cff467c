import type { FileChange } from "../../src/api/page-types.js";
import { send } from "../act.js";
import { type Comment, isAbout } from "./comments.js";
import type { Notebook } from "./notebook.js";
import type { Version } from "./version.js";

export interface Marks {
  isSeen(file: FileChange): boolean;
  onSeen(file: FileChange, isSeen: boolean): void;
  commentsOn(file: FileChange): Comment[];
}

/** What the reviewer has noted on the `shown` files. A mark is about a file's whole change, in whichever view it is set. */
export function marksOf(notebook: Notebook, version: Version | undefined, shown: FileChange[]): Marks {
  const { seen, comments, task } = notebook;
  const whole = new Map(version?.files.map(({ path, fingerprint }) => [path, fingerprint]));
  const printOf = ({ path, fingerprint }: FileChange) => whole.get(path) ?? fingerprint;
  return {
    isSeen: (file) => seen.has(printOf(file)),
    commentsOn: (file) => comments.filter((comment) => isAbout(comment, file)),
    onSeen(file, isSeen) {
      const now = notebook.seen;
      if (isSeen) now.add(printOf(file));
      else now.delete(printOf(file));
      notebook.markSeen(now);
      // If this fails, "since your last review" starts earlier, and so only shows more.
      if (version && shown.every((file) => now.has(printOf(file))))
        send("POST /v1/tasks/{task}/read", { task, proposal: version.commit }).catch(() => {});
    },
  };
}
