import { moveStore } from "../app/admin/move-store.js";
import { openRepository } from "../context/project.js";
import { withProject } from "./ambit.js";
import type { CallOptions } from "./interface.js";

/** The one call that opens the clone's own store whatever AMBIT_STORE says. */
export async function moveOwnStore(cwd: string, options: CallOptions): ReturnType<typeof moveStore> {
  const repository = await openRepository(cwd, { embedded: true });
  return withProject(repository, {}, { lenient: true, noRecovery: true }, options, async (project, notes) => ({
    ...(await moveStore(project)),
    ...(notes.size > 0 && { notes: [...notes] }),
  })).finally(() => repository.store.close());
}
