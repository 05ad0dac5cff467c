import { join } from "node:path";
import type { Installation, Login, LoginPlace } from "../installed/installation.js";
import { didNotStart, guardIsOff } from "../installed/trial-errors.js";
import { homeOf } from "../launch.js";
import { flagValues, isOn, lastText, readSettings, valueAt } from "../settings/read.js";
import { parseEvent } from "../stream.js";
import { claude } from "./adapter.js";

const clouds = {
  CLAUDE_CODE_USE_BEDROCK: "Amazon Bedrock",
  CLAUDE_CODE_USE_VERTEX: "Google Vertex AI",
  CLAUDE_CODE_USE_FOUNDRY: "Microsoft Foundry",
};

const tokenVariable = "CLAUDE_CODE_OAUTH_TOKEN";

/** Follows Claude Code's own order. A headless run takes a key from the environment without asking. */
function login({ env, project, args }: LoginPlace): Login {
  const folder = env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude");
  const layers = [
    readSettings(join(folder, "settings.json")),
    ...["settings.json", "settings.local.json"].map((name) => readSettings(join(project, ".claude", name))),
    ...flagValues(args, "--settings").map((value) => parseEvent(value) ?? readSettings(value)),
  ];
  const variable = (name: string) => lastText(layers, "env", name) ?? env[name];
  const state = readSettings(join(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json"));
  // On macOS the token is in the keychain, and only the account is in a file.
  const isStored =
    valueAt(readSettings(join(folder, ".credentials.json")), "claudeAiOauth") ||
    (state.oauthAccount && !state.primaryApiKey);
  const hasSubscription = isStored || variable(tokenVariable);

  for (const [name, cloud] of Object.entries(clouds))
    if (isOn(variable(name))) return { kind: "cloud", text: `${cloud}, because ${name} is set` };
  for (const name of ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"]) {
    if (!variable(name)) continue;
    const remedy = lastText(layers, "env", name)
      ? `take ${name} out of "env" in Claude Code's settings`
      : `run Ambit without that variable: env -u ${name} ambit …`;
    const toUseSubscription = hasSubscription ? `To use the subscription, ${remedy}` : undefined;
    return { kind: "api-key", text: `the API key in ${name}`, toUseSubscription };
  }
  if (lastText(layers, "apiKeyHelper"))
    return { kind: "api-key", text: "the API key from apiKeyHelper in its settings" };
  if (variable(tokenVariable))
    return { kind: "subscription", text: `the subscription of the token in ${tokenVariable}` };
  if (isStored) return { kind: "subscription", text: "the subscription that it is logged in to" };
  if (state.primaryApiKey)
    return { kind: "api-key", text: "the API key of the Console account that it is logged in to" };
  return { kind: "none", text: "" };
}

export const claudeInstallation: Installation = {
  login,
  howToLogIn: "Log in with: claude auth login",
  tokenVariable,
  projectFiles: [
    ...["**/CLAUDE.md", "**/CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/settings*.json", ".mcp.json"],
    ...["agents", "commands", "hooks", "output-styles", "rules", "skills"].map((name) => `.claude/${name}/`),
  ],
  async isLoggedIn({ spec: { program, env }, run }) {
    const result = await run({ argv: [program, "auth", "status"], env });
    const answer = /"loggedIn":\s*(true|false)/.exec(result.output)?.[1];
    if (!answer) throw didNotStart("claude", result);
    return answer === "true";
  },
  async tryGuard({ spec, run, wasHookCalled }) {
    // With this flag, it runs the hooks of a session's start and exits.
    const result = await run(await claude.launch({ ...spec, args: ["--init-only"] }));
    if (result.code !== 0) throw didNotStart("claude", result);
    if (!wasHookCalled())
      throw guardIsOff("claude", "Unset CLAUDE_CODE_SIMPLE, and check that your organisation's settings allow hooks.");
  },
};
