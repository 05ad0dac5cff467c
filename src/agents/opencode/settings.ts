import { join } from "node:path";
import { statOf } from "../../base/files.js";
import type { ProjectSettings } from "../adapter.js";
import { instructionsFor } from "../settings/block.js";
import { machinePathsNote, rewriteFiles } from "../settings/files.js";
import { settingsError } from "../settings/json-edit.js";
import { opencodePlugin, pluginHeader } from "./plugin.js";

/**
 * OpenCode loads this file automatically. It adds the server and the permission, so `opencode.json` needs no change.
 */
const plugin = ".opencode/plugins/ambit.js";

/** OpenCode reads CLAUDE.md only where there is no AGENTS.md, so creating AGENTS.md would hide the user's instructions. */
function instructionFile(checkout: string): string {
  return ["AGENTS.md", "CLAUDE.md"].find((name) => statOf(join(checkout, name))) ?? "AGENTS.md";
}

export const opencodeSettings: ProjectSettings = {
  install: (checkout, { ambit, writable, instructions }) => ({
    changed: rewriteFiles(checkout, {
      [plugin]: (text, file) => {
        if (text && !text.startsWith(pluginHeader))
          throw settingsError(file, "already exists, and was not written by Ambit");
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
