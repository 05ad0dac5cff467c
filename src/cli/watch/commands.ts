// The commands that print while they look, until they are interrupted or nobody reads them.

import { connect } from "../../api/connect.js";
import type { Ambit } from "../../api/interface.js";
import type { Progress, Status } from "../../model/outcome.js";
import type { LogsRequest, StatusRequest } from "../../model/requests.js";
import { type Invocation, print, signalForInterrupts } from "../invoke.js";
import { renderNotes, renderOptions, section } from "../output/render.js";
import { colorsFor, sanitize, sanitizeAll } from "../output/terminal.js";
import { ChangeLines } from "./changes.js";
import { whenStdoutCloses } from "./closed-pipe.js";
import { frameOf } from "./frame.js";
import { logLines } from "./log-lines.js";
import { Screen } from "./screen.js";

async function look<Result>(
  isEndless: boolean,
  work: (ambit: Ambit, signal: AbortSignal, quit: () => void) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const quit = () => controller.abort();
  signalForInterrupts().addEventListener("abort", quit);
  const ambit = await connect();
  const stopWatching = isEndless ? whenStdoutCloses(quit) : undefined;
  try {
    return await work(ambit, controller.signal, quit);
  } finally {
    stopWatching?.();
    await ambit.close();
  }
}

export function watchStatus({ json }: Invocation, request: StatusRequest): Promise<void> {
  const { stdout } = process;
  return look(true, async (ambit, signal, quit) => {
    const screen = !json && stdout.isTTY && process.env.TERM !== "dumb" ? new Screen(quit) : undefined;
    const changes = new ChangeLines();
    const show = (status: Status) => {
      if (screen) return screen.show(sanitizeAll(status));
      for (const line of json ? [JSON.stringify(status)] : changes.linesFor(status)) stdout.write(`${line}\n`);
    };
    const onProgress = ({ status, kind, text }: Progress) => {
      if (status) show(status);
      else if (kind === "info" && !screen) process.stderr.write(`${sanitize(text)}\n`);
    };
    const last = sanitizeAll(await ambit.watch(request, { signal, onProgress }).finally(() => screen?.close()));
    // The last view stays in the terminal, so that its commands can be copied.
    const size = { columns: stdout.columns || 80, rows: Math.max(3, (stdout.rows || 24) - 2) };
    if (screen) stdout.write(`${frameOf(colorsFor(stdout), last, size, Date.now()).join("\n")}\n`);
    for (const note of renderNotes(colorsFor(process.stderr), last)) process.stderr.write(`${note}\n`);
  });
}

export function showLogs(invocation: Invocation, request: LogsRequest): Promise<void> {
  const { json } = invocation;
  const stream = json ? process.stderr : process.stdout;
  const c = colorsFor(stream);
  return look(Boolean(request.follow), async (ambit, signal) => {
    const onProgress = ({ entry, ofSeveral = false }: Progress) => {
      if (entry && (!json || request.follow)) stream.write(logLines(c, entry, ofSeveral));
    };
    const result = await ambit.logs(request, { signal, onProgress });
    if (json) return print(invocation, result);
    const safe = sanitizeAll({ ...result, entries: [] });
    const colors = colorsFor(process.stderr);
    const next = section(
      colors,
      "Next",
      renderOptions(colors, safe.options?.filter(({ name }) => name !== "logs") ?? []),
    );
    if (safe.message) stream.write(`${safe.message}\n`);
    for (const block of [...renderNotes(colors, safe), ...next]) process.stderr.write(`\n${block}\n`);
  });
}
