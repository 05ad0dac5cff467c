import { isWithin } from "../files.js";
import type { FileSystem } from "./system.js";

export type Mount = FileSystem & { folder: string };

/** The deepest mount that holds a path. Of two on one folder, the later hides the earlier. */
export function mountOf(mounts: Mount[], path: string): FileSystem | undefined {
  const found = mounts
    .filter(({ folder }) => isWithin(folder, path))
    .sort((a, b) => a.folder.length - b.folder.length)
    .at(-1);
  return found && { type: found.type, isNetwork: found.isNetwork };
}
