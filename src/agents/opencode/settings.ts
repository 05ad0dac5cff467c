import { join } from "node:path";
import { statOf } from "../../base/files.js";
import type { ProjectSettings } from "../adapter.js";
import { instructionsFor } from "../settings/block.js";
import { machinePathsNote, rewriteFiles } from "../settings/files.js";
import { unreadable } from "../settings/json-edit.js";
import { opencodePlugin, pluginHeader } from "./plugin.js";

/** OpenCode loads it unasked, and it adds the server and the permission itself, so `opencode.json` stays as it is. */
const plugin = ".opencode/plugins/ambit.js";

/** OpenCode reads CLAUDE.md only where there is no AGENTS.md, so making one would hide the user's instructions. */
function instructionFile(checkout: string): string {
  return ["AGENTS.md", "CLAUDE.md"].find((name) => statOf(join(checkout, name))) ?? "AGENTS.md";
}

export const opencodeSettings: ProjectSettings = {
  install: (checkout, { ambit, writable, instructions }) => ({
    changed: rewriteFiles(checkout, {
      [plugin]: (text, file) => {
        if (text && !text.startsWith(pluginHeader)) throw unreadable(file, "is in the way, and is not Ambit's");
        return opencodePlugin(ambit, writable);
      },
      [instructionFile(checkout)]: instructionsFor("opencode", instructions),
    }),
    notes: [machinePathsNote(plugin)],
  }),
  remove: (checkout) => ({
    changed: rewriteFiles(checkout, {
      [plugin]: (text) => (text?.startsWith(pluginHeader) ? undefined : text),
      "AGENTS.md": instructionsFor("opencode"),
      "CLAUDE.md": instructionsFor("opencode"),
    }),
    notes: [],
  }),
};
