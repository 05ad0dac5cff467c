import { moveStore } from "../app/admin/move-store.js";
import { openRepository } from "../context/repo.js";
import { serveAgent } from "./ambit.js";
import { withContext } from "./call.js";
import type { CallOptions } from "./interface.js";

/** The one call that opens the clone's own store whatever AMBIT_STORE says. */
export async function moveOwnStore(cwd: string, options: CallOptions): ReturnType<typeof moveStore> {
  const repository = await openRepository(cwd, { embedded: true });
  return withContext(repository, { serveAgent }, { lenient: true, noRecovery: true }, options, async (ctx, notes) => ({
    ...(await moveStore(ctx)),
    ...(notes.size > 0 && { notes: [...notes] }),
  })).finally(() => repository.store.close());
}
