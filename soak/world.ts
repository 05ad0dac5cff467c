import { execFile, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { anchors, filesOf } from "./jobs.js";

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

export function git(clone: Clone, ...args: string[]): Promise<{ ok: boolean; out: string; err: string }> {
  return new Promise((resolve) =>
    execFile("git", args, { cwd: clone.path, env: clone.env }, (error, out, err) => resolve({ ok: !error, out, err })),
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

function projectFiles(folder: string, areas: number, team?: Team): Record<string, string> {
  // The gaps keep lines that are added after different anchors from conflicting.
  const text = Array.from({ length: anchors }, (_, n) => `anchor ${n}\ngap ${n}.1\ngap ${n}.2\n`).join("");
  const script = (name: string) => JSON.stringify(`exec sh '${join(folder, name)}'`);
  return {
    ...Object.fromEntries(filesOf(areas).map((file) => [file, text])),
    "notes.txt": "Notes\n",
    ".gitignore": "*.cfg\n",
    "ambit.toml": `push = ${team !== undefined}\n[checks]\ntest = ${script("check.sh")}\n[agents.soak]\ncommand = ${script("agent.sh")}\n`,
  };
}

/** Makes one clone that lands on its own branch. For a team, makes three that land on the remote's branch. */
export function makeClones(folder: string, areas: number, team?: Team): Clone[] {
  for (const name of ["records", "once", "drafts"]) mkdirSync(join(folder, name));
  for (const name of ["agent.sh", "check.sh"]) cpSync(join("soak", name), join(folder, name));
  const clones = (team ? ["one", "two", "three"] : ["one"]).map((name) => machine(folder, name, team));
  const [first, ...others] = clones as [Clone, ...Clone[]];
  const run = ({ path, env }: Clone, ...args: string[]) => execFileSync("git", args, { cwd: path, env, stdio: "pipe" });

  for (const [file, text] of Object.entries(projectFiles(folder, areas, team))) write(join(first.path, file), text);
  run(first, "init", "-b", "main");
  run(first, "add", "-A");
  run(first, "commit", "-m", "Begin");
  if (!team) return clones;
  run(first, "remote", "add", "origin", team.remote);
  run(first, "push", "-u", "origin", "main");
  for (const clone of others) run(clone, "clone", team.remote, ".");
  return clones;
}
