// How a check runs in one tree: the scripts that its command calls, and the settings of the runners that they start.

import { posix } from "node:path";
import { invocationsOf } from "../../base/command-line.js";
import { parseManifest, runnerConfigs } from "./runners.js";

/** One thing that decides how a check runs. */
export interface Part {
  path: string;
  /** The script or rule in that file, if not all of it counts. */
  name?: string;
  /** Empty if it is not there. */
  text: string;
  /** Whether `text` is shell. */
  isShell?: boolean;
}

export interface Tree {
  /** The files among which settings and workspace members are looked for. */
  paths: string[];
  text(path: string): Promise<string | undefined>;
}

const interpreter = /^((ba|da|z)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
const launcher = /^(npx|bunx|cross-env|timeout|xvfb-run|c8|nyc|uv|poetry|pdm|pipenv|bundle|dotenv)$/;
const fileFlag = /^(-c|-p|--config|--config-file|--project|--require|--import|--rcfile)$/;
const folderFlag = /^(-C|--prefix|--dir|--cwd|--directory)$/;
const maxParts = 200;

export function labelOf({ path, name }: Pick<Part, "path" | "name">): string {
  return name === undefined ? path : `${name} in ${path}`;
}

class Reader {
  readonly parts = new Map<string, Part>();
  private readonly tree: Tree;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** Returns whether the part is new. */
  private add(part: Part): boolean {
    const isNew = !this.parts.has(labelOf(part)) && this.parts.size < maxParts;
    if (isNew) this.parts.set(labelOf(part), part);
    return isNew;
  }

  async command(text: string, root: string): Promise<void> {
    let folder = root;
    for (const words of invocationsOf(text)) {
      if (words[0] === "cd" && !words[1]?.includes("$")) folder = posix.join(folder, words[1] ?? ".");
      else await this.invocation(words, folder);
    }
  }

  private async invocation(words: string[], folder: string): Promise<void> {
    const [program = "", ...args] = words.flatMap((word) => /^(--[\w-]+)=(.*)$/.exec(word)?.slice(1) ?? word);
    const name = posix.basename(program);
    const operands = args.filter((word, at) => !/^-|=/.test(word) && !folderFlag.test(args[at - 1] ?? ""));
    const within = posix.join(folder, args.find((_, at) => folderFlag.test(args[at - 1] ?? "")) ?? ".");
    const isLauncher = launcher.test(name) || /^(pnpm|npm|yarn)$/.test(name);
    const module = args[0] === "-m" ? args.slice(1) : [];

    if (program.includes("/")) await this.file(program, folder);
    // With --test or -m, the operands are tests. Those are counted instead.
    if (interpreter.test(name) && !args.some((word) => /^(--test|-m|-e|-c|test)$/.test(word)))
      await this.file(
        args.find((word, at) => !word.startsWith("-") && !fileFlag.test(args[at - 1] ?? "")),
        folder,
      );
    if (/^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all|concurrently)$/.test(name))
      await this.scripts(words.join(" "), operands, within);
    if (/^g?make$/.test(name)) await this.rules(posix.join(within, "Makefile"), operands);

    const runners = [name, ...module.slice(0, 1), ...(isLauncher ? operands : [])].map((it) =>
      it.replace(/^(gradle|mvn)w$/, "$1"),
    );
    const configs = runners.flatMap((runner) => runnerConfigs.get(runner) ?? []);
    for (const path of this.tree.paths) {
      for (const { part } of configs.filter((config) => config.name.test(posix.basename(path)))) {
        const text = (await this.tree.text(path)) ?? "";
        const section = part && runners.find((runner) => runnerConfigs.has(runner));
        this.add({ path, name: section && `the settings of ${section}`, text: (part ? part(text) : text).trim() });
      }
    }
    if (configs.length > 0 || name === "node")
      for (const [at, word] of args.entries()) if (fileFlag.test(args[at - 1] ?? "")) await this.file(word, folder);
    const launched = isLauncher ? args.findIndex((word) => interpreter.test(word) || word.startsWith("./")) : -1;
    if (launched >= 0) await this.invocation(args.slice(launched), folder);
  }

  private async file(word: string | undefined, folder: string): Promise<void> {
    if (!word || word.length > 200 || /[$*\n\0]|^[/~]|(^|\/)(node_modules|\.venv)\//.test(word)) return;
    const path = posix.join(folder, word);
    if (path.startsWith("..")) return;
    const text = (await this.tree.text(path)) ?? "";
    const isShell = /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(text);
    if (this.add({ path, text, isShell }) && isShell) await this.command(text, folder);
  }

  private async scripts(line: string, operands: string[], folder: string): Promise<void> {
    const own = posix.join(folder, "package.json");
    const reachesMembers = /^(turbo|lerna|nx)\b| (-r|-w|-ws|-F|--recursive|--filter|(--)?workspaces?)\b/.test(line);
    const members = reachesMembers ? this.tree.paths.filter((path) => path.endsWith("/package.json")) : [];
    const wanted = operands.map((word) => word.replace(/^npm:/, "").replace(/^t$/, "test"));
    for (const path of [own, ...members].filter((each) => !each.startsWith(".."))) {
      const scripts = parseManifest(await this.tree.text(path)).scripts ?? {};
      const matches = (word: string) =>
        Object.keys(scripts).filter((name) =>
          word.endsWith("*") ? name.startsWith(word.replace(/\*+$/, "")) : name === word,
        );
      for (const name of wanted.flatMap(matches).flatMap((each) => [`pre${each}`, each, `post${each}`])) {
        const text = scripts[name];
        if (typeof text === "string" && this.add({ path, name: `the script ${name}`, text, isShell: true }))
          await this.command(text, posix.dirname(path));
      }
    }
    if (/^(run-[sp]|npm-run-all|concurrently)\b/.test(line))
      for (const word of operands.filter((each) => each.includes(" "))) await this.command(word, folder);
  }

  private async rules(path: string, goals: string[]): Promise<void> {
    const source = path.startsWith("..") ? "" : ((await this.tree.text(path)) ?? "");
    const rules = [...source.matchAll(/^([^\s:=#][^:=\n]*)::?(?!=)(.*)((?:\r?\n(?:\t.*|#.*)?)*)/gm)];
    const first = rules.find(([, names]) => !names?.startsWith("."))?.[1]?.trim();
    for (const goal of goals.length > 0 ? goals : first ? [first] : []) {
      const own = rules.filter(([, names = ""]) => names.split(/\s+/).includes(goal));
      const body = own.map(([, , , lines = ""]) => lines.replace(/^#.*/gm, "").trim()).join("\n");
      const expanded = body.replace(/\$[({](\w+)[)}]/g, (use, name) => {
        const values = [...source.matchAll(new RegExp(`^${name}\\s*[:?+]?=(.*)`, "gm"))].map((match) => match[1]);
        return values.join(" ") || (name === "MAKE" ? "make" : use);
      });
      const needed = own.flatMap(([, , needs = ""]) => needs.replace(/#.*/, "").split(/\s+/).filter(Boolean));
      const goalsNeeded = needed.filter((each) => rules.some(([, names = ""]) => names.split(/\s+/).includes(each)));
      const text = `${goalsNeeded.join(" ")}\n${expanded}`.trim();
      if (own.length === 0 || !this.add({ path, name: `the rule ${goal}`, text, isShell: true })) continue;
      if (goalsNeeded.length > 0) await this.rules(path, goalsNeeded);
      for (const line of expanded.split("\n")) await this.command(line.replace(/^\s*[@+-]*/, ""), posix.dirname(path));
    }
  }
}

export async function recipeOf(commands: string | string[], tree: Tree): Promise<Part[]> {
  const reader = new Reader(tree);
  for (const command of [commands].flat()) await reader.command(command, ".");
  return [...reader.parts.values()];
}

/** The parts that differ between two trees. */
export function changedParts(before: Part[], after: Part[]): Part[] {
  const textIn = (parts: Part[], part: Part) => parts.find((each) => labelOf(each) === labelOf(part))?.text ?? "";
  const all = new Map([...before, ...after].map((part) => [labelOf(part), part]));
  return [...all.values()].filter((part) => textIn(before, part) !== textIn(after, part));
}
