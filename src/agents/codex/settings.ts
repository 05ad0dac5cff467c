import { parse, stringify } from "smol-toml";
import { messageOf } from "../../base/errors.js";
import type { InstallOptions, ProjectSettings } from "../adapter.js";
import { mcpCommand, mcpTimeoutMs } from "../launch.js";
import { instructionsFor, withBlock } from "../settings/block.js";
import { machinePathsNote, rewriteFiles } from "../settings/files.js";
import { unreadable } from "../settings/json-edit.js";
import { hookGroups } from "../settings/registration.js";
import { codexDialect } from "./dialect.js";

interface Config {
  mcp_servers?: { ambit?: object };
  sandbox_workspace_write?: { writable_roots?: string[] };
}

const config = ".codex/config.toml";
const markers = { begin: "# ambit: begin", end: "# ambit: end" };
const lineMark = " # added by ambit";

/** Codex gives a server little of its environment. These say where Ambit's state is, and how to reach a remote. */
const neededVariables = [
  "AMBIT_HOME",
  "AMBIT_STORE",
  "AMBIT_MACHINE",
  "PGPASSWORD",
  "PGPASSFILE",
  "PGSSLMODE",
  "XDG_STATE_HOME",
  "XDG_CONFIG_HOME",
  "SSH_AUTH_SOCK",
];

export function codexServer(ambit: string[], variables: string[]): object {
  return {
    ...mcpCommand(ambit),
    env_vars: variables,
    default_tools_approval_mode: "approve",
    tool_timeout_sec: mcpTimeoutMs / 1000,
  };
}

function parsed(file: string, text: string, fault: string): Config {
  try {
    return parse(text) as Config;
  } catch (error) {
    throw unreadable(file, `${fault} (${messageOf(error).split("\n")[0]})`);
  }
}

/** A table cannot be opened twice, so the user's own gets a marked line. */
function withRoot(file: string, text: string, folder: string): string {
  const root = JSON.stringify(folder);
  const list = /^[ \t]*(sandbox_workspace_write\.)?writable_roots\s*=\s*\[/m;
  const table = /^[ \t]*\[sandbox_workspace_write\][^\n]*/m;
  if (list.test(text)) return text.replace(list, (opening) => `${opening}\n  ${root},${lineMark}\n`);
  if (table.test(text)) return text.replace(table, (line) => `${line}\nwritable_roots = [${root}]${lineMark}`);
  throw unreadable(file, `needs ${root} in sandbox_workspace_write.writable_roots, where Ambit cannot add it`);
}

function withoutRoot(text: string): string {
  return text.replace(new RegExp(`\\n  ".*",${lineMark}\\r?\\n|\\nwritable_roots = .*${lineMark}`), "");
}

function installed(file: string, text: string, { ambit, writable }: InstallOptions): string {
  parsed(file, text, "is not valid TOML");
  const rootless = withoutRoot(text);
  const users = parsed(file, withBlock(file, rootless, markers), "depends on what is in Ambit's block");
  const sandbox = users.sandbox_workspace_write;
  const ours = stringify({
    ...(!sandbox && { sandbox_workspace_write: { writable_roots: [writable] } }),
    ...(!users.mcp_servers?.ambit && { mcp_servers: { ambit: codexServer(ambit, neededVariables) } }),
    hooks: hookGroups(codexDialect, ambit),
  });
  const blocked = withBlock(file, rootless, markers, [markers.begin, ours.trim(), markers.end].join("\n"));
  const result = sandbox && !sandbox.writable_roots?.includes(writable) ? withRoot(file, blocked, writable) : blocked;
  parsed(file, result, "has hooks or servers written inline, which cannot be added to");
  return result;
}

export const codexSettings: ProjectSettings = {
  install: (checkout, options) => ({
    changed: rewriteFiles(checkout, {
      [config]: (text, file) => installed(file, text ?? "", options),
      "AGENTS.md": instructionsFor("codex", options.instructions),
    }),
    notes: [
      machinePathsNote(config),
      "Start Codex here, trust the folder, and then trust Ambit's hooks with /hooks. Until then it runs unguarded.",
    ],
  }),
  remove: (checkout) => ({
    changed: rewriteFiles(checkout, {
      [config]: (text, file) => {
        if (!text) return text;
        parsed(file, text, "is not valid TOML");
        return withBlock(file, withoutRoot(text), markers) || undefined;
      },
      "AGENTS.md": instructionsFor("codex"),
    }),
    notes: [],
  }),
};
