import { join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { isRecord } from "../hooks/fields.js";
import type { Installation, Login, LoginPlace } from "../installed/installation.js";
import { didNotStart, guardIsOff } from "../installed/trial-errors.js";
import { homeOf } from "../launch.js";
import { parseSettings } from "../settings/json-edit.js";
import { flagValues, lastText, readSettings, valueAt } from "../settings/read.js";
import { opencode } from "./adapter.js";
import { loadedMark } from "./plugin.js";

/** The providers whose variable is not their name with `_API_KEY`. */
const keyVariables: Record<string, string[]> = {
  google: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
};
const usualProviders = ["anthropic", "openai", "google", "openrouter"];

function configLayers({ env, project }: LoginPlace): unknown[] {
  const folders = [
    join(env.XDG_CONFIG_HOME || join(homeOf(env), ".config"), "opencode"),
    project,
    join(project, ".opencode"),
  ];
  const files = folders.flatMap((folder) => ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name)));
  if (env.OPENCODE_CONFIG) files.splice(2, 0, env.OPENCODE_CONFIG);
  return [...files.map(readSettings), attempt(() => parseSettings("", env.OPENCODE_CONFIG_CONTENT ?? ""))];
}

function loginAt(provider: string, env: NodeJS.ProcessEnv, layers: unknown[], stored: unknown): Login | undefined {
  const kind = valueAt(stored, provider, "type");
  if (kind === "oauth")
    return { kind: "subscription", text: `the subscription that it is logged in to at ${provider}` };
  if (lastText(layers, "provider", provider, "options", "apiKey"))
    return { kind: "api-key", text: `the API key that its settings give for ${provider}` };
  if (kind) return { kind: "api-key", text: `the API key that it has stored for ${provider}` };
  const named = layers.flatMap((layer) => valueAt(layer, "provider", provider, "env") ?? []).map(String);
  const usual = keyVariables[provider] ?? [`${provider.toUpperCase().replace(/\W/g, "_")}_API_KEY`];
  const variable = (named.length > 0 ? named : usual).find((name) => env[name]);
  if (variable) return { kind: "api-key", text: `the API key in ${variable}` };
  if (named.length > 0) return { kind: "none", text: `Set ${named[0]}, which the provider ${provider} needs.` };
  return usualProviders.includes(provider) ? undefined : { kind: "cloud", text: `the provider ${provider}` };
}

/** The model decides the provider. */
function login(place: LoginPlace): Login {
  const { env, args } = place;
  const layers = configLayers(place);
  const stored = readSettings(join(env.XDG_DATA_HOME || join(homeOf(env), ".local/share"), "opencode", "auth.json"));
  const [provider] = (flagValues(args, "-m", "--model").at(-1) ?? lastText(layers, "model"))?.split("/") ?? [];
  if (provider) return loginAt(provider, env, layers, stored) ?? { kind: "none", text: "" };
  const configured = layers
    .map((layer) => valueAt(layer, "provider"))
    .filter(isRecord)
    .flatMap(Object.keys);
  const candidates = [...new Set([...Object.keys(stored), ...configured, ...usualProviders])]
    .flatMap((name) => loginAt(name, env, layers, stored) ?? [])
    .filter(({ kind }) => kind !== "none");
  const choices = candidates.map(({ text }) => text).join(", or ") || "a free one, or one from your environment";
  return { kind: "unknown", text: `the login of the model that it picks, because no model is set: ${choices}` };
}

export const opencodeInstallation: Installation = {
  login,
  howToLogIn: "Log in with: opencode auth login",
  projectFiles: ["**/AGENTS.md", "**/CLAUDE.md", "opencode.json", "opencode.jsonc", ".opencode/opencode.json*"].concat(
    ["agent", "command", "plugin", "skill", "tool"].flatMap((name) => [`.opencode/${name}/`, `.opencode/${name}s/`]),
  ),
  async tryGuard({ spec, run }) {
    const launch = await opencode.launch(spec);
    // This loads the plugins, and prints the settings as they have left them.
    const result = await run({
      ...launch,
      argv: [spec.program, "debug", "config"],
      env: { ...launch.env, [loadedMark]: "1" },
    });
    if (result.code !== 0) throw didNotStart("opencode", result);
    if (!result.output.includes(loadedMark))
      throw guardIsOff("opencode", "Unset OPENCODE_PURE, which turns plugins off.");
  },
};
