// Tries a built-in agent for `doctor --deep`. Nothing here may lead to a model request.

import { join } from "node:path";
import { UserError } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { runLogged } from "../../base/spawn.js";
import { shorten } from "../../base/words.js";
import { withScratchFolder } from "../../git/objects.js";
import { dialectOf } from "../dialects.js";
import type { Trial } from "./installation.js";
import { didNotAnswer } from "./trial-errors.js";

export interface TrialPlace {
  name: string;
  program: string;
  checkout: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export function withTrial<T>(place: TrialPlace, work: (trial: Trial) => Promise<T>): Promise<T> {
  const { name, program, checkout: workspace, env, signal, timeoutMs = 60_000 } = place;
  return withScratchFolder((scratch) => {
    const called = join(scratch, "called");
    const ambit = ["/bin/sh", "-c", 'if [ "$1" = hook ]; then : >"$0"; cat >/dev/null; echo {}; fi', called];
    return work({
      spec: {
        ...{ program, workspace, scratch, env, ambit },
        ...{ purpose: "work", interactive: false, sandboxed: false, prompt: "", args: [] },
      },
      timeoutMs,
      wasHookCalled: () => statOf(called) !== undefined,
      async run({ argv, env, input, cleanUp }) {
        const options = { cwd: workspace, env, input, log: join(scratch, "log"), timeoutMs, signal };
        const result = await runLogged(argv, options).finally(cleanUp);
        signal?.throwIfAborted();
        if (result.timedOut) throw didNotAnswer(name, timeoutMs);
        return result;
      },
    });
  });
}

/** Calls Ambit's real hook as the CLI would for an edit that nobody has claimed. Throws unless that is denied. */
export async function tryHook(name: string, { spec, run }: Trial, ambit: string[]): Promise<void> {
  const { events, editTools } = dialectOf(name);
  const path = join(spec.workspace, "unclaimed.txt");
  const command = `*** Begin Patch\n*** Add File: ${path}\n+\n*** End Patch`;
  const input = JSON.stringify({
    hook_event_name: events.tool,
    session_id: "ambit-doctor",
    cwd: spec.workspace,
    tool_name: Object.keys(editTools)[0],
    tool_input: { file_path: path, filePath: path, content: "", command },
  });
  const { code, output } = await run({ argv: [...ambit, "hook", name], env: spec.env, input });
  if (code === 0 && output.includes('"deny"')) return;
  const fact = code === 0 ? "allowed an edit that nobody had claimed." : `failed: ${shorten(output, 300)}`;
  throw new UserError("no-guard", `The write guard ${fact}`, [
    "Fix any other problem that is listed here. If there is none, install Ambit again.",
  ]);
}
