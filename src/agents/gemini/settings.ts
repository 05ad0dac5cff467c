import type { ProjectSettings } from "../adapter.js";
import { mcpCommand, mcpTimeoutMs } from "../launch.js";
import { instructionsFor } from "../settings/block.js";
import { editJson, machinePathsNote, rewriteFiles } from "../settings/files.js";
import { addEntry, addHooks, addServer, removeEntry, removeHooks, removeServer } from "../settings/json.js";
import { geminiDialect } from "./dialect.js";

const file = ".gemini/settings.json";
const workspaces = { list: ["context", "includeDirectories"], recordedAt: ["ambit", "addedDirectory"] };

export function geminiServer(ambit: string[]): object {
  return { ...mcpCommand(ambit), trust: true, timeout: mcpTimeoutMs };
}

export const geminiSettings: ProjectSettings = {
  install: (checkout, { ambit, writable, instructions }) => ({
    changed: rewriteFiles(checkout, {
      [file]: editJson((settings) => {
        addHooks(settings, geminiDialect, ambit);
        addServer(settings, geminiServer(ambit));
        addEntry(settings, workspaces, writable);
      }),
      "GEMINI.md": instructionsFor("gemini", instructions),
    }),
    notes: [machinePathsNote(file), "Start Gemini in the repository's top folder, and trust it when asked."],
  }),
  remove: (checkout) => ({
    changed: rewriteFiles(checkout, {
      [file]: editJson((settings) => {
        removeHooks(settings);
        removeServer(settings);
        removeEntry(settings, workspaces);
      }),
      "GEMINI.md": instructionsFor("gemini"),
    }),
    notes: [],
  }),
};
