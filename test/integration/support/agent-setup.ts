import { appendFileSync, existsSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { stringify } from "smol-toml";
import { hookTrust } from "../../../src/agents/codex/trust.js";
import { hideAgentClis } from "../../support/no-agent-clis.js";
import { writeFiles } from "../../support/repo.js";

export const agentNames = ["claude", "codex", "gemini", "opencode"];

const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
const installed = process.env.AMBIT_TEST_AGENTS || join(cache, "ambit-test-agents");
const pins = new URL("../../../.ci/agents.json", import.meta.url);

function pinnedProgram(name) {
  const receipt = join(installed, "installed.json");
  if (!existsSync(receipt) || readFileSync(receipt, "utf8") !== readFileSync(pins, "utf8"))
    throw new Error(`The pinned agent CLIs are not in ${installed}. Install them with .ci/agents`);
  return realpathSync(join(installed, "node_modules", ".bin", name));
}

/** Only what points each CLI at the mock model, and keeps it off the network. All else is the CLI's default. */
const setups = {
  claude: (url) => ({
    key: "ANTHROPIC_API_KEY",
    env: {
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    },
    files: { ".claude/settings.json": "{}\n" },
  }),
  codex: (url) => ({
    key: "MOCK_KEY",
    files: {
      ".codex/config.toml": stringify({
        model_provider: "mock",
        check_for_update_on_startup: false,
        model_providers: { mock: { name: "mock", base_url: `${url}/v1`, env_key: "MOCK_KEY", wire_api: "responses" } },
        analytics: { enabled: false },
        features: { plugins: false, apps: false },
      }),
    },
  }),
  gemini: (url) => ({
    key: "GEMINI_API_KEY",
    env: { GOOGLE_GEMINI_BASE_URL: url },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    },
  }),
  opencode: (url) => ({
    key: "MOCK_KEY",
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      // It asks npm for its plugin package at every start, and does without.
      npm_config_registry: `${url}/npm/`,
    },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        $schema: "https://opencode.ai/config.json",
        model: "mock/m",
        provider: {
          mock: { npm: "@ai-sdk/anthropic", env: ["MOCK_KEY"], options: { baseURL: `${url}/v1` }, models: { m: {} } },
        },
      }),
    },
  }),
};

/**
 * Makes the pinned CLI the only one of its name on the repository's PATH, logged in to the mock unless `login` is
 * false. Gives its path, and the files that stand for the user's settings, relative to the home.
 */
export function agentSetup(name, repo, mock, { login = true } = {}) {
  const { key, env, files } = setups[name](`${mock.url}/${name}`);
  const bin = join(repo.sandbox, "bin");
  const program = join(bin, name);
  symlinkSync(pinnedProgram(name), program);
  if (!existsSync(join(bin, "node"))) symlinkSync(process.execPath, join(bin, "node"));
  writeFiles(repo.env.HOME, files);
  Object.assign(repo.env, env, login && { [key]: "dummy" }, {
    // The developer's own PATH may lead to a CLI that is logged in to a real account.
    PATH: [bin, "/usr/bin", "/bin"].join(delimiter),
    HTTPS_PROXY: mock.url,
    NO_PROXY: "127.0.0.1",
  });
  hideAgentClis(repo);
  return { program, files };
}

/** Does what a user does who starts the CLI in the repository, and answers that it is to be trusted. */
export function trustProject(name, { root, env }) {
  const projects = (entry) => ({ projects: { [root]: entry } });
  if (name === "claude")
    writeFiles(env.HOME, { ".claude.json": JSON.stringify(projects({ hasTrustDialogAccepted: true })) });
  if (name === "codex")
    appendFileSync(join(env.HOME, ".codex", "config.toml"), `\n${stringify(projects({ trust_level: "trusted" }))}`);
  if (name === "gemini")
    writeFiles(env.HOME, { ".gemini/trustedFolders.json": JSON.stringify({ [root]: "TRUST_FOLDER" }) });
}

/** Does what a user does with `/hooks` once the project's Codex settings have been written. */
export async function trustCodexHooks(repo) {
  const place = { program: join(repo.sandbox, "bin", "codex"), workspace: repo.root, env: repo.env };
  const state = await hookTrust(place, [], "project");
  appendFileSync(join(repo.env.HOME, ".codex", "config.toml"), `\n${stringify({ hooks: { state } })}`);
}
