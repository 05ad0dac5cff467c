import { parse, stringify } from "smol-toml";
import { messageOf } from "../../base/errors.js";
import type { InstallOptions, ProjectSettings } from "../adapter.js";
import { mcpCommand, mcpTimeoutMs } from "../launch.js";
import { instructionsFor, withBlock } from "../settings/block.js";
import { machinePathsNote, rewriteFiles } from "../settings/files.js";
import { settingsError } from "../settings/json-edit.js";
import { hookGroups } from "../settings/registration.js";
import { codexDialect } from "./dialect.js";

interface Config {
  mcp_servers?: { ambit?: object };
  sandbox_workspace_write?: { writable_roots?: string[] };
}

const config = ".codex/config.toml";
const markers = { begin: "# ambit: begin", end: "# ambit: end" };
const lineMark = " # added by ambit";

/** Codex passes few variables to an MCP server. Ambit needs these to find its state and to reach a remote. */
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
    // Codex does not wait for any other server, so a session's first request could lack Ambit's tools.
    required: true,
    startup_timeout_sec: 60,
    tool_timeout_sec: mcpTimeoutMs / 1000,
  };
}

function parseConfig(file: string, text: string, problem: string): Config {
  try {
    return parse(text) as Config;
  } catch (error) {
    throw settingsError(file, `${problem} (${messageOf(error).split("\n")[0]})`);
  }
}

/** Adds a marked line to the user's own table, because TOML does not allow a table to be defined twice. */
function addWritableRoot(file: string, text: string, folder: string): string {
  const root = JSON.stringify(folder);
  const list = /^[ \t]*(sandbox_workspace_write\.)?writable_roots\s*=\s*\[/m;
  const table = /^[ \t]*\[sandbox_workspace_write\][^\n]*/m;
  if (list.test(text)) return text.replace(list, (opening) => `${opening}\n  ${root},${lineMark}\n`);
  if (table.test(text)) return text.replace(table, (line) => `${line}\nwritable_roots = [${root}]${lineMark}`);
  throw settingsError(file, `needs ${root} in sandbox_workspace_write.writable_roots, where Ambit cannot add it`);
}

function removeWritableRoot(text: string): string {
  return text.replace(new RegExp(`\\n  ".*",${lineMark}\\r?\\n|\\nwritable_roots = .*${lineMark}`), "");
}

function withAmbit(file: string, text: string, { ambit, writable }: InstallOptions): string {
  parseConfig(file, text, "is not valid TOML");
  const withoutOurRoot = removeWritableRoot(text);
  const userConfig = parseConfig(file, withBlock(file, withoutOurRoot, markers), "depends on what is in Ambit's block");
  const sandbox = userConfig.sandbox_workspace_write;
  const ours = stringify({
    ...(!sandbox && { sandbox_workspace_write: { writable_roots: [writable] } }),
    ...(!userConfig.mcp_servers?.ambit && { mcp_servers: { ambit: codexServer(ambit, neededVariables) } }),
    hooks: hookGroups(codexDialect, ambit),
  });
  const withOurBlock = withBlock(file, withoutOurRoot, markers, [markers.begin, ours.trim(), markers.end].join("\n"));
  const result =
    sandbox && !sandbox.writable_roots?.includes(writable)
      ? addWritableRoot(file, withOurBlock, writable)
      : withOurBlock;
  parseConfig(file, result, "defines hooks or servers as inline tables, which Ambit cannot extend");
  return result;
}

export const codexSettings: ProjectSettings = {
  install: (checkout, options) => ({
    changed: rewriteFiles(checkout, {
      [config]: (text, file) => withAmbit(file, text ?? "", options),
      "AGENTS.md": instructionsFor("codex", options.instructions),
    }),
    notes: [
      machinePathsNote(config),
      "Start Codex here, trust the folder, and then trust Ambit's hooks with /hooks. Until then, the write guard is off.",
    ],
  }),
  remove: (checkout) => ({
    changed: rewriteFiles(checkout, {
      [config]: (text, file) => {
        if (!text) return text;
        parseConfig(file, text, "is not valid TOML");
        return withBlock(file, removeWritableRoot(text), markers) || undefined;
      },
      "AGENTS.md": instructionsFor("codex"),
    }),
    notes: [],
  }),
};
