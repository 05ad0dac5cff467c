import { execFile, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { anchors, codeFilesOf, filesOf, type Job, stashedFile } from "./jobs.js";
import { committers } from "./records.js";

/** One user on one machine. */
export interface Clone {
  name: string;
  path: string;
  env: NodeJS.ProcessEnv;
}

/** What the clones of a team have in common. */
export interface Team {
  store: string;
  remote: string;
}

export function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

const asUser = (clone: Clone) => ({ cwd: clone.path, env: { ...clone.env, GIT_COMMITTER_NAME: committers.user } });

/** Runs git as the clone's user. */
export function git(clone: Clone, ...args: string[]): Promise<{ ok: boolean; out: string; err: string }> {
  return new Promise((resolve) =>
    execFile("git", args, asUser(clone), (error, out, err) => resolve({ ok: !error, out, err })),
  );
}

function machine(folder: string, name: string, team?: Team): Clone {
  const home = join(folder, "machines", name);
  // Automatic `git gc` is not under test, and would keep running after the soak ends.
  write(join(home, ".gitconfig"), `[user]\nname = ${name}\nemail = ${name}@example.com\n[gc]\nauto = 0\n`);
  const path = join(home, "projects", "soak", "app");
  mkdirSync(path, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    USER: name,
    TMPDIR: join(folder, "drafts"),
    GIT_CONFIG_NOSYSTEM: "1",
    SOAK_RECORDS: join(folder, "records"),
    ...(team && { AMBIT_STORE: team.store, AMBIT_MACHINE: name }),
  };
  return { name, path, env };
}

/** A clone's `jobs` and `check_jobs`. */
interface Limits {
  agents: number;
  checks: number;
}

function projectFiles(folder: string, areas: number, jobs: Job[], limits: Limits, team?: Team): Record<string, string> {
  // The gaps keep lines that are added after different anchors from conflicting.
  const parts = Array.from({ length: anchors }, (_, n) => `anchor ${n}\ngap ${n}.1\ngap ${n}.2\n`);
  const code = parts.map((part, n) => `function s${n}() { return \`\n${part}end ${n}\`; }\n`).join("");
  const toRename = jobs.filter(({ manner }) => manner === "renames").map(({ extra }) => extra);
  const ofStacks = jobs.flatMap(({ paths }) => paths.filter((path) => path.startsWith("src/stacks/")));
  const config = [
    `push = ${team !== undefined}`,
    `jobs = ${limits.agents}`,
    `check_jobs = ${limits.checks}`,
    // It generates from a few of the files, so that its output is right to reuse for some trees and not for others.
    'setup = "mkdir -p node_modules && cat src/*/f0.txt > node_modules/generated"',
    // Checks that take no time would rarely overlap.
    `[checks]\ntest = "${limits.checks > 1 ? "sleep 1; " : ""}exec sh check.sh"`,
    `[agents.soak]\ncommand = ${JSON.stringify(`exec sh '${join(folder, "agent.sh")}'`)}`,
  ];
  return {
    ...Object.fromEntries(filesOf(areas).map((file) => [file, parts.join("")])),
    // Git pairs renamed files by their content. If it has to guess, a person must look, and the soak's people do not.
    ...Object.fromEntries([...toRename, ...ofStacks].map((file) => [file, `${parts.join("")}end of ${file}\n`])),
    ...Object.fromEntries(codeFilesOf(areas).map((file) => [file, code])),
    "check.sh": readFileSync(join("soak", "check.sh"), "utf8"),
    [stashedFile]: "Stashed\n",
    "notes.txt": "Notes\n",
    ".gitignore": "*.cfg\nnode_modules/\n",
    "ambit.toml": `${config.join("\n")}\n`,
  };
}

/** Makes one clone that lands on its own branch. For a team, makes three that land on the remote's branch. */
export function makeClones(folder: string, areas: number, jobs: Job[], limits: Limits, team?: Team): Clone[] {
  for (const name of ["records", "once", "drafts", "running"]) mkdirSync(join(folder, name));
  for (const name of ["agent.sh", "habits.sh"]) cpSync(join("soak", name), join(folder, name));
  const clones = (team ? ["one", "two", "three"] : ["one"]).map((name) => machine(folder, name, team));
  const [first, ...others] = clones as [Clone, ...Clone[]];
  const run = (clone: Clone, ...args: string[]) => execFileSync("git", args, { ...asUser(clone), stdio: "pipe" });

  for (const [file, text] of Object.entries(projectFiles(folder, areas, jobs, limits, team)))
    write(join(first.path, file), text);
  run(first, "init", "-b", "main");
  run(first, "add", "-A");
  run(first, "commit", "-m", "Begin");
  if (!team) return clones;
  run(first, "remote", "add", "origin", team.remote);
  run(first, "push", "-u", "origin", "main");
  for (const clone of others) run(clone, "clone", team.remote, ".");
  return clones;
}
