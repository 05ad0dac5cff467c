import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { scratchPostgres } from "../../support/postgres.js";
import { scratchRepo, until, writeFiles } from "../../support/repo.js";

/** One server for a file's tests. Each test has repositories of its own in it. */
export function sharedServer() {
  const shared = {};
  beforeAll(async () => {
    shared.postgres = await scratchPostgres();
  });
  afterAll(() => shared.postgres?.remove());
  return shared;
}

/** A bare remote with these files, and a way to make clones of it that count as machines of their own. */
export function scratchTeam(url, files = { "a.txt": "a\n", "b.txt": "b\n" }) {
  const repo = scratchRepo(files);
  const remote = join(repo.sandbox, "remote.git");
  repo.git("clone", "-q", "--bare", ".", remote);

  function machine(user, { address = remote, name = `${user}-box`, env: more = {} } = {}) {
    const root = join(repo.sandbox, "machines", user, "projects", "app");
    repo.git("clone", "-q", address, root);
    const home = join(repo.sandbox, "machines", user, "ambit");
    const env = { AMBIT_STORE: url, AMBIT_MACHINE: name, AMBIT_HOME: home, USER: user, ...more };
    const at = (options = {}) => ({ cwd: root, ...options, env: { ...env, ...options.env } });
    const clone = {
      root,
      env,
      git: (...args) => repo.git("-C", root, ...args),
      start: (args, options) => repo.start(args, at(options)),
      ambit: (...args) => clone.start(args).done,
      run: (intent, flags, script, options) => repo.run(intent, flags, script, at(options)),
      async claim(intent, flags, changes = {}) {
        const result = await clone.ambit("claim", intent, ...flags);
        if (result.code !== 0) throw new Error(`Not granted: ${result.stdout}`);
        writeFiles(result.task.workspace, changes);
        return result.task;
      },
      events: async (type) => (await clone.ambit("log", "-n", "100000")).events.filter((event) => event.type === type),
      taskIn: (phase) => until(async () => (await clone.ambit("status")).tasks?.find((task) => task.phase === phase)),
    };
    return clone;
  }

  const onRemote = (...args) => repo.git("-C", remote, ...args);
  const proposals = () => onRemote("for-each-ref", "--format=%(refname)", "refs/ambit/proposals");
  return { repo, remote, machine, onRemote, proposals };
}
