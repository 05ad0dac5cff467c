import { json } from "node:stream/consumers";
import type { HandOff } from "../app/background/channel.js";
import { type CallAs, Supervisor } from "../app/background/supervisor.js";
import { inEnvironment } from "../base/environment.js";
import { statOf } from "../base/files.js";
import { openRepository } from "../context/repo.js";
import { serveAgent } from "./ambit.js";
import { withContext } from "./call.js";

/** Runs the background supervisor. The command that started this process writes its hand-off to `input`. */
export async function supervise(cwd: string, input: NodeJS.ReadableStream, signal: AbortSignal): Promise<void> {
  // If that command was killed first, its task is recovered like any other.
  const [first, shared] = await Promise.all([json(input).catch(() => undefined), openRepository(cwd)]);

  // The repository is opened for each task, because the checkout, git's config and AMBIT_HOME may differ.
  const callAs: CallAs = ({ actor, env }, { id, background }, signal, work) =>
    inEnvironment(env, async () => {
      const checkout = background && statOf(background.checkout) ? background.checkout : cwd;
      const repository = await openRepository(checkout, { shared });
      const mode = { lenient: true, about: { task: id } };
      return withContext(repository, { actor, folder: "", serveAgent }, mode, { signal }, work);
    });
  try {
    const handOff = first as HandOff | undefined;
    if (!handOff) return;
    const face = { actor: handOff.actor, folder: "", serveAgent };
    await withContext(shared, face, { lenient: true }, { signal }, (ctx) => new Supervisor(ctx, callAs).run(handOff));
  } finally {
    await shared.store.close();
  }
}
