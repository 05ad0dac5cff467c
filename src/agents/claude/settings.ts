import type { ProjectSettings } from "../adapter.js";
import { mcpCommand } from "../launch.js";
import { instructionsFor } from "../settings/block.js";
import { editJson, isPortable, machinePathsNote, rewriteFiles } from "../settings/files.js";
import { addEntry, addHooks, addServer, removeEntry, removeHooks, removeServer } from "../settings/json.js";
import { claudeDialect } from "./dialect.js";

const local = ".claude/settings.local.json";
const servers = ".mcp.json";
const rules = ".claude/rules/ambit.md";

const workspaces = { list: ["permissions", "additionalDirectories"], recordedAt: ["ambit", "addedDirectory"] };
const tools = { list: ["permissions", "allow"], recordedAt: ["ambit", "addedPermission"] };
const approval = { list: ["enabledMcpjsonServers"], recordedAt: ["ambit", "addedServer"] };

export const claudeSettings: ProjectSettings = {
  install(checkout, { ambit, writable, instructions }) {
    const notes = [machinePathsNote(local, ...(isPortable(ambit) ? [] : [servers]))];
    const changed = rewriteFiles(checkout, {
      [local]: editJson((settings) => {
        addHooks(settings, claudeDialect, ambit);
        addEntry(settings, workspaces, writable);
        addEntry(settings, tools, "mcp__ambit");
        addEntry(settings, approval, "ambit");
        if (settings.get(["disableAllHooks"])) notes.push(`The guard is off while ${local} sets disableAllHooks.`);
      }),
      [servers]: editJson((settings) => addServer(settings, mcpCommand(ambit))),
      [rules]: instructionsFor("claude", instructions),
    });
    return { changed, notes: [...notes, "Start Claude Code in the repository's top folder, and trust it when asked."] };
  },
  remove(checkout) {
    const changed = rewriteFiles(checkout, {
      [local]: editJson((settings) => {
        removeHooks(settings);
        for (const entry of [workspaces, tools, approval]) removeEntry(settings, entry);
      }),
      [servers]: editJson(removeServer),
      [rules]: instructionsFor("claude"),
    });
    return { changed, notes: [] };
  },
};
