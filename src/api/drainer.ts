import { openRepository } from "../context/repo.js";
import { drainForAll } from "../landing/queue.js";
import { serveAgent } from "./ambit.js";
import { withContext } from "./call.js";

/** Drains a queue for the commands that wait for it. `own` are the tasks of the one that started this process. */
export async function drain(cwd: string, [target = "", ...own]: string[], signal: AbortSignal): Promise<void> {
  const repository = await openRepository(cwd);
  const mode = { lenient: true, about: { task: own[0] } };
  try {
    await withContext(repository, { folder: "", serveAgent }, mode, { signal }, (ctx) => drainForAll(ctx, target, own));
  } finally {
    await repository.store.close();
  }
}
