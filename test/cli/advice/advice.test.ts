import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync } from "oxc-parser";
import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";
import { commandsIn, faultIn, faultsInReply, faultsInText, unknown } from "./command-line.js";

const root = fileURLToPath(new URL("../../..", import.meta.url));

function* nodesOf(node) {
  if (node?.type) yield node;
  for (const child of Object.values(node ?? {})) if (typeof child === "object") yield* nodesOf(child);
}

function textOf(node): string | undefined {
  if (node?.type === "TemplateLiteral") return node.quasis.map(({ value }) => value.cooked).join(unknown);
  return typeof node?.value === "string" ? node.value : undefined;
}

/** The words of a command that is built as data, and whether all of them are known. */
function builtBy({ callee, arguments: args }): [string[], boolean] | undefined {
  if (callee?.name === "taskOption") return [[textOf(args[0]) ?? unknown, unknown], true];
  if (callee?.name === "requireHere") return [(textOf(args[2]) ?? unknown).split(" "), true];
  const elements = callee?.name === "option" ? args[1].elements : undefined;
  return (
    elements && [elements.map((it) => textOf(it) ?? unknown), elements.every(({ type }) => type !== "SpreadElement")]
  );
}

test("every command that the source advises is one that the command line takes", () => {
  const files = ["src", "web"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(root, folder, name)),
  );
  const nodes = files
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => [...nodesOf(parseSync(file, readFileSync(file, "utf8")).program)]);
  const texts = nodes.filter(({ type }) => type !== "TemplateElement").flatMap((node) => textOf(node) ?? []);
  const built = nodes.map(builtBy).filter(Boolean);
  expect(texts.flatMap(commandsIn).length).toBeGreaterThan(100);
  expect(built.length).toBeGreaterThan(20);
  expect(texts.flatMap(faultsInText)).toEqual([]);
  expect(built.filter(([words, whole]) => faultIn(words, whole))).toEqual([]);
});

test("a wrong command, flag or number of arguments is noticed", () => {
  const wrong = ["Try: ambit lnad t-1", "Try: ambit land --target x", "Run `ambit gc now`.", "Then: ambit undo"];
  expect(wrong.flatMap(faultsInText)).toHaveLength(wrong.length);
  expect(faultsInReply(["land"], { error: { hints: ["Name another with --target."] } })).toHaveLength(1);
});

test("the advice about a renamed target lands the task", async () => {
  const repo = scratchRepo();
  const { id, workspace } = await repo.claim("Edit", ["-w", "a"], { a: "a\n" });
  repo.git("branch", "-m", "main", "trunk");
  const reply = await repo.ambit("land", id);
  expect(faultsInReply(["land"], reply)).toEqual([]);
  const commands = reply.error.hints.map((hint) => hint.split(": ").at(-1));
  repo.sh(commands.join("\n"), workspace);
  expect([repo.git("branch", "--format=%(refname:short)"), repo.read("a")]).toEqual(["main", "a\n"]);
});

test("commands that take no --target do not advise it on a detached HEAD", async () => {
  const repo = scratchRepo();
  repo.git("switch", "-q", "--detach");
  const reply = await repo.ambit("why", "README.md");
  expect([reply.error.code, faultsInReply(["why"], reply)]).toEqual(["detached-head", []]);
});
