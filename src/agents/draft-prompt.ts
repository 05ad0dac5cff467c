import { describeScope, quoted } from "../model/describe/task.js";
import type { Task } from "../model/task.js";
import { languages } from "../symbols/languages.js";

const maxClaims = 50;

const patterns = { type: "array", items: { type: "string" } };

export const draftSchema = {
  type: "object",
  properties: { write: patterns, share: patterns, read: patterns },
  required: ["write", "share", "read"],
  additionalProperties: false,
};

const names = languages.map(({ name }) => name);

export const scopeAdvice = `- write: what only this task may change. Give paths from the root of the repository, also of files that are still to be
  made. In ${names.slice(0, -1).join(", ")} and ${names.at(-1)}, name declarations where that is enough: src/cart.ts#addItem
  or src/cart.ts#Cart.total. With one of those, the task may also change the file's imports and add new declarations.
  For code outside every declaration, name "src/cart.ts#(top level)". For a class without its members, such as its
  comment, name "src/cart.ts#Cart.(top level)".
  In JSON, YAML and TOML, name keys in the same way, also new ones: package.json#scripts.lint or ci.yml#jobs.test.
  A dependency is a key too, and brings its lockfile: package.json#dependencies.zod, Cargo.toml#dependencies.serde,
  pyproject.toml#project.dependencies.requests or go.mod#require.golang.org/x/text.
  Use a glob such as src/billing/** only where the files cannot be known. Never claim the whole repository.
- share: files to which it adds a little while others do too, such as a manifest, a route table or an index.
- read: only what must not change under it. This keeps others from writing there, so it is nearly always empty.`;

export function draftPrompt(intent: string, claims: Task[], open: string[]): string {
  const held = claims.slice(0, maxClaims).map((task) => `- ${describeScope(task.scope)}: ${quoted(task.intent)}`);
  return `Draft the scope of a task. Do not do the task, and change nothing: only read the code.

The task:
${intent}

Other agents work on this repository at the same time, so a task first claims what it will change. Whatever you claim,
nobody else can have. Find the narrowest scope with which the task can be done, its tests included. More can be asked
for later.

${scopeAdvice}
${open.length > 0 ? `\nOpen to every task, and not to be claimed: ${open.join(", ")}\n` : ""}
${held.length > 0 ? `Claimed by others now. Avoid these if the task allows it, but do not leave out what it needs:\n${held.join("\n")}` : "Nothing is claimed by others now."}
`;
}
