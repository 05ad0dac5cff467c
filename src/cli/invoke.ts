import { connect } from "../api/connect.js";
import { exitCodeOf } from "../api/exit-codes.js";
import type { Ambit, CallOptions } from "../api/interface.js";
import { outsideCriticalSections } from "../base/timing.js";
import type { Outcome } from "../model/outcome.js";
import { outlivesTerminal } from "./hang-up.js";
import { ProgressLine } from "./output/progress-line.js";
import { renderCommitMessage, renderNotes, renderOutcome } from "./output/render.js";
import { type Colors, colorsFor, sanitizeAll } from "./output/terminal.js";

/** The parts of the command line that are read before the option parser runs. */
export interface Invocation {
  json: boolean;
  /** The arguments after `--`. */
  trailing: string[];
}

/** Renders a result that has more than a message, as blocks of text. */
export type View<Result> = (c: Colors, result: Result) => string[];

export function print<Result extends Outcome>({ json }: Invocation, result: Result, view?: View<Result>): void {
  process.exitCode = exitCodeOf(result);
  if (json) return void process.stdout.write(`${JSON.stringify(result)}\n`);
  const safe = sanitizeAll(result);
  if (!view) {
    const stream = result.outcome === "error" ? process.stderr : process.stdout;
    return void stream.write(`${renderOutcome(colorsFor(stream), safe)}\n`);
  }
  // A diff that is piped must stay a valid patch, so its control characters are not replaced.
  const exact = "diff" in result && !process.stdout.isTTY;
  const text = view(colorsFor(process.stdout), exact ? result : safe)
    .filter(Boolean)
    .join("\n\n");
  if (text || !exact) process.stdout.write(`${text || safe.message}\n`);
  const undeclared =
    "undeclared" in safe && safe.undeclared.length > 0 ? [`Undeclared: ${safe.undeclared.join(", ")}`] : [];
  const commitMessage = "diff" in safe ? renderCommitMessage(colorsFor(process.stderr), safe.task) : [];
  for (const note of [...commitMessage, ...undeclared, ...renderNotes(colorsFor(process.stderr), safe)])
    process.stderr.write(`${note}\n`);
}

/** The first Ctrl-C stops the work cleanly. A second one exits at once, and the next command recovers. */
export function signalForInterrupts(): AbortSignal {
  const controller = new AbortController();
  const isImmune = outlivesTerminal();
  process.on("SIGHUP", () => isImmune || controller.abort());
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () =>
      controller.signal.aborted && signal === "SIGINT" ? process.exit(130) : controller.abort(),
    );
  }
  // On Ctrl-Z, suspend only outside transactions, so that a suspended Ambit holds no lock that others need.
  process.on("SIGTSTP", () => void outsideCriticalSections().then(() => process.kill(process.pid, "SIGSTOP")));
  return controller.signal;
}

/** Calls one use case, and prints its result. */
export async function invoke<Result extends Outcome>(
  invocation: Invocation,
  call: (ambit: Ambit, options: CallOptions) => Promise<Result>,
  view?: View<Result>,
): Promise<void> {
  const signal = signalForInterrupts();
  const ambit = await connect();
  const progress = new ProgressLine(invocation.json ? process.stderr : process.stdout);
  const result = await call(ambit, { signal, onProgress: (event) => progress.show(event) }).finally(() => {
    progress.end();
    return ambit.close();
  });
  print(invocation, result, view);
}
