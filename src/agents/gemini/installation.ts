import { join } from "node:path";
import { UserError } from "../../base/errors.js";
import type { Installation, Login, LoginPlace } from "../installed/installation.js";
import { didNotStart, guardIsOff } from "../installed/trial-errors.js";
import { isOn, lastText, readSettings, valueAt } from "../settings/read.js";
import { launchWith } from "./adapter.js";
import { userHome } from "./home.js";

const howToLogIn = "Start gemini, and log in with /auth.";
const notLoggedInCode = 41;

const projectSettings = (project: string) => readSettings(join(project, ".gemini", "settings.json"));

/** The method that the settings name goes before any variable. */
function login({ env, project }: LoginPlace): Login {
  const layers = [readSettings(join(userHome(env), ".gemini", "settings.json")), projectSettings(project)];
  const method =
    lastText(layers, "security", "auth", "selectedType") ??
    (isOn(env.GOOGLE_GENAI_USE_GCA) ? "oauth-personal" : undefined) ??
    (isOn(env.GOOGLE_GENAI_USE_VERTEXAI) ? "vertex-ai" : undefined) ??
    (env.GEMINI_API_KEY ? "gemini-api-key" : undefined);
  switch (method) {
    case undefined:
      return { kind: "none", text: "" };
    case "oauth-personal":
      return { kind: "subscription", text: "the subscription of the Google account that it is logged in to" };
    case "gemini-api-key":
      return env.GEMINI_API_KEY
        ? { kind: "api-key", text: "the API key in GEMINI_API_KEY" }
        : { kind: "unknown", text: "an API key, if your keychain or a .env file has one" };
    case "vertex-ai":
      return { kind: "cloud", text: "Google Vertex AI" };
    default:
      return { kind: "cloud", text: `the login method ${method}` };
  }
}

export const geminiInstallation: Installation = {
  login,
  howToLogIn,
  projectFiles: ["**/GEMINI.md", ".gemini/settings.json", ".gemini/.env", ".gemini/system.md", ".geminiignore"].concat(
    [".gemini/agents", ".gemini/commands", ".gemini/hooks", ".gemini/policies", ".gemini/skills", ".agents/skills"].map(
      (name) => `${name}/`,
    ),
  ),
  // Gemini has no command that tells its login. It checks that when it starts, before any hook.
  async tryGuard({ spec, run, wasHookCalled }) {
    // There is no prompt, but a hook of the user's could add one. With no turns allowed, that is not sent either.
    if (valueAt(projectSettings(spec.workspace), "model", "maxSessionTurns") !== undefined)
      throw new UserError(
        "usage",
        "It was not tried, because the project's maxSessionTurns would allow a model request.",
        ["To try it, move that setting from .gemini/settings.json to the one in your home folder."],
      );
    const result = await run(
      launchWith({ ...spec, env: { ...spec.env, NO_BROWSER: "true" } }, { model: { maxSessionTurns: 0 } }),
    );
    if (result.code === notLoggedInCode) throw new UserError("no-agent", "gemini is not logged in.", [howToLogIn]);
    if (wasHookCalled()) return;
    if (![0, 42, 53].includes(result.code ?? -1)) throw didNotStart("gemini", result);
    throw guardIsOff(
      "gemini",
      "Take hooksConfig out of the project's .gemini/settings.json, and out of the system's settings.",
    );
  },
};
