import type { Dialect } from "../dialect.js";
import { type Edit, replacement, wholeFile } from "../hooks/edits.js";
import { standardEvents } from "../hooks/standard.js";

/** One file that an agent wants to change. With only a path, the result is not known. */
export type FileChange = {
  path: string;
  deletes?: boolean;
  /** The whole text before, or only the part that is replaced. Agents send both. */
  oldText?: string;
  content?: string;
};

function editsOf(change: FileChange): Edit[] {
  const { path, deletes, oldText, content } = change;
  if (deletes) return [{ path, deletes }];
  if (!oldText) return wholeFile("path")(change);
  const [part] = replacement("path", "oldText", "content", "all")(change);
  return [{ path, apply: (before) => (before === oldText ? content : part?.apply?.(before)) }];
}

/** The other end of this protocol is Ambit's own client, in `guard.ts`. */
export const acpDialect: Dialect<"acp"> = {
  name: "acp",
  events: standardEvents,
  editTools: { edit: ({ changes }) => (changes as FileChange[]).flatMap(editsOf) },
  shellTool: "execute",
  mcpPrefix: "ambit_",
  interruptsForContext: true,
  reply: ({ deny, context }) => ({ deny, context }),
};
