import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { adapters } from "../../../src/agents/adapters.js";
import { sandboxCommand } from "../../../src/agents/sandbox.js";
import { eventsIn } from "../../../src/agents/stream.js";
import { runLogged } from "../../../src/base/spawn.js";
import { scratchRepo } from "../../support/repo.js";
import { agentSetup } from "./agent-setup.js";
import { mockModel } from "./mock-model.js";

/** One real CLI, a mock model and a worktree, with a stand-in for `ambit`. */
export async function adapterBench(name, script, options) {
  const repo = scratchRepo({ "a.txt": "one\ntwo\n" });
  const mock = await mockModel(script);
  const { program, files } = agentSetup(name, repo, mock, options);
  const adapter = adapters.get(name);
  const workspace = join(repo.sandbox, "work spaces", "1");
  repo.git("worktree", "add", "-q", "--detach", workspace);
  const [standIn, log] = [join(repo.sandbox, "stand in.mjs"), join(repo.cues, "calls")];
  const entryPoints = [fileURLToPath(new URL("stand-in.ts", import.meta.url))];
  buildSync({ entryPoints, outfile: standIn, bundle: true, format: "esm", platform: "node" });
  const ambit = [process.execPath, standIn, log];

  const specFor = (more) => ({
    purpose: "work",
    interactive: false,
    sandboxed: false,
    prompt: "Do the work",
    args: [],
    program,
    workspace,
    ambit,
    scratch: mkdtempSync(join(repo.sandbox, "turn-")),
    ...more,
    env: { ...repo.env, AMBIT_TASK: "t-abcdef", AMBIT_WORKSPACE: workspace, ...more?.env },
  });
  const run = (argv, more) =>
    runLogged(argv, { cwd: workspace, env: repo.env, log: join(repo.sandbox, "log"), timeoutMs: 220_000, ...more });

  async function turn(more) {
    const spec = specFor(more);
    const { argv, env, input, cleanUp } = await adapter.launch(spec);
    const tmp = join(spec.scratch, "tmp");
    mkdirSync(tmp);
    const writable = [workspace, spec.scratch, repo.cues, ...adapter.stateFolders(spec.env)];
    const command = spec.sandboxed ? sandboxCommand(argv, { writable, tmp, cwd: workspace }) : argv;
    const exit = await run(command, { env, input });
    cleanUp?.();
    const reader = adapter.reader(spec);
    const shown = exit.output.split("\n").flatMap((line) => reader.line(line).map(({ text }) => text));
    return { ...exit, shown, ...reader.end(exit, exit.output) };
  }
  return { repo, mock, adapter, program, files, workspace, ambit, specFor, run, turn, calls: () => eventsIn(log) };
}
