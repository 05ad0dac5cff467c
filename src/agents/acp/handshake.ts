import { join } from "node:path";
import { redact } from "../../base/redact.js";
import { runLogged } from "../../base/spawn.js";
import type { AcpConfig } from "../../config/config.js";
import type { Context } from "../../context/context.js";
import { withScratchFolder } from "../../git/objects.js";
import { sharedEnvironment } from "../../workspace/environment.js";
import type { TurnSpec } from "../adapter.js";
import { ambitCommand } from "../run.js";
import { clientLaunch } from "./adapter.js";
import type { Offer } from "./job.js";
import { acpReader } from "./reader.js";

/** Starts an agent, asks what it offers, and ends it. With `triesLogin` it opens a conversation in an empty folder too. */
export function shakeHands(
  { repo, signal }: Context<"repo" | "signal">,
  [program = "", ...args]: string[],
  config: AcpConfig,
  triesLogin: boolean,
): Promise<{ offer?: Offer; failure?: string }> {
  return withScratchFolder(async (scratch) => {
    const spec: TurnSpec = {
      ...{ program, args, scratch, purpose: "draft", prompt: "", interactive: false, sandboxed: false },
      workspace: scratch,
      env: sharedEnvironment(repo),
      ambit: ambitCommand,
    };
    const { argv, env, input } = clientLaunch(spec, config, triesLogin ? "login" : "handshake");
    const printed = { stdout: "", stderr: "" };
    const exit = await runLogged(argv, {
      ...{ env, input, signal, cwd: repo.checkout, log: join(scratch, "log") },
      onRaw(stream, chunk) {
        printed[stream] = (printed[stream] + chunk).slice(-100_000);
      },
    });
    const reader = acpReader(spec);
    for (const line of printed.stdout.split("\n")) reader.line(line);
    const { failure } = reader.end(exit, printed.stderr);
    return { offer: reader.offer(), failure: failure && redact(failure) };
  });
}
