import { join } from "node:path";
import { parse } from "smol-toml";
import { attempt } from "../../base/attempt.js";
import { UserError } from "../../base/errors.js";
import { readText } from "../../base/files.js";
import type { Installation, Login, LoginPlace } from "../installed/installation.js";
import { didNotStart } from "../installed/trial-errors.js";
import { homeOf } from "../launch.js";
import { flagValues, lastText, readSettings } from "../settings/read.js";
import { hookFlags } from "./adapter.js";
import { hookTrust } from "./trust.js";

const tokenVariable = "CODEX_ACCESS_TOKEN";

const parseToml = (text: string | undefined) => attempt(() => parse(text ?? ""));

function configLayers(folder: string, args: string[]): unknown[] {
  const files = ["config.toml", ...flagValues(args, "-p", "--profile").map((name) => `${name}.config.toml`)];
  return [
    ...files.map((name) => parseToml(attempt(() => readText(join(folder, name))))),
    // A value that is not TOML counts as a string.
    ...flagValues(args, "-c", "--config").map((pair) => parseToml(pair) ?? parseToml(pair.replace(/=(.*)/, '="$1"'))),
  ];
}

function login({ env, args }: LoginPlace): Login {
  const folder = env.CODEX_HOME || join(homeOf(env), ".codex");
  const layers = configLayers(folder, args);
  if (args.includes("--oss")) return { kind: "cloud", text: "a local model" };
  const provider = lastText(layers, "model_provider") ?? "openai";
  if (provider !== "openai") {
    const key = lastText(layers, "model_providers", provider, "env_key");
    if (!key) return { kind: "cloud", text: `the provider ${provider}` };
    if (!env[key]) return { kind: "none", text: `Set ${key}, which the provider ${provider} needs.` };
    return { kind: "cloud", text: `the provider ${provider}, with the API key in ${key}` };
  }
  const auth = readSettings(join(folder, "auth.json"));
  const isSubscribed = auth.auth_mode ? auth.auth_mode !== "apikey" : auth.tokens && !auth.OPENAI_API_KEY;
  if (env.CODEX_API_KEY) {
    const remedy = "To use the subscription, run Ambit without that variable: env -u CODEX_API_KEY ambit …";
    const toUseSubscription = isSubscribed || env[tokenVariable] ? remedy : undefined;
    return { kind: "api-key", text: "the API key in CODEX_API_KEY", toUseSubscription };
  }
  if (env[tokenVariable]) return { kind: "subscription", text: `the subscription of the token in ${tokenVariable}` };
  if (isSubscribed) return { kind: "subscription", text: "the ChatGPT subscription that it is logged in to" };
  if (auth.OPENAI_API_KEY) return { kind: "api-key", text: "the API key that it is logged in with" };
  if (/^(keyring|auto)$/.test(lastText(layers, "cli_auth_credentials_store") ?? ""))
    return { kind: "unknown", text: "the login in your keychain, which `codex login status` names" };
  return { kind: "none", text: "" };
}

export const codexInstallation: Installation = {
  login,
  howToLogIn: "Log in with: codex login",
  tokenVariable,
  projectFiles: ["**/AGENTS.md", "**/AGENTS.override.md", ".codex/config.toml", ".codex/hooks.json"].concat(
    [".codex/agents", ".codex/hooks", ".codex/rules", ".codex/skills", ".agents/skills"].map((name) => `${name}/`),
  ),
  async isLoggedIn({ spec: { program, env }, run }, { kind, text }) {
    // Codex's own answer covers only a stored login.
    if (kind === "cloud" || env.CODEX_API_KEY || env[tokenVariable]) return true;
    if (kind === "none" && text) return false;
    const result = await run({ argv: [program, "login", "status"], env });
    if (result.code !== 0 && !result.output.includes("Not logged in")) throw didNotStart("codex", result);
    return result.code === 0;
  },
  async tryGuard({ spec, run, timeoutMs }) {
    await hookTrust({ ...spec, timeoutMs }, hookFlags(spec.ambit));
    const result = await run({ argv: [spec.program, "sandbox", "--", "/bin/sh", "-c", ":"], env: spec.env });
    if (result.code !== 0)
      throw new UserError(
        "no-agent",
        `Codex cannot run a command in its sandbox. ${didNotStart("codex", result).message}`,
        [
          "On Linux it needs user namespaces. On Ubuntu, allow them with: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
        ],
      );
  },
};
