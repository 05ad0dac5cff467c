import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installations } from "../../../src/agents/installed/installations.js";
import { describeLogin } from "../../../src/agents/installed/login.js";
import { writeFiles } from "../../support/repo.js";

const secret = "dummy-value";
const json = (file, value) => ({ [file]: JSON.stringify(value) });
const keychain = json(".claude.json", { oauthAccount: {} });
const chatgpt = json(".codex/auth.json", { auth_mode: "chatgpt", tokens: { access_token: secret } });
const geminiAuth = (selectedType) => json(".gemini/settings.json", { security: { auth: { selectedType } } });
const opencodeAuth = json(".local/share/opencode/auth.json", {
  openai: { type: "oauth" },
  anthropic: { type: "api", key: secret },
});
const inProject = json("project/.claude/settings.local.json", { env: { ANTHROPIC_API_KEY: secret } });

test.each([
  ["claude", /^No login/, {}, { ".claude.json": "{ broken" }],
  ["claude", /uses the subscription/, {}, keychain],
  ["claude", /token in CLAUDE_CODE_OAUTH_TOKEN/, { CLAUDE_CODE_OAUTH_TOKEN: secret }],
  ["claude", /key in ANTHROPIC_API_KEY\.$/, { ANTHROPIC_API_KEY: secret }],
  ["claude", /ANTHROPIC_AUTH_TOKEN, and not your subscription/, { ANTHROPIC_AUTH_TOKEN: secret }, keychain],
  ["claude", /not your subscription.*settings/, {}, { ...keychain, ...inProject }],
  ["claude", /Bedrock/, { CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_API_KEY: secret }],
  ["claude", /apiKeyHelper/, {}, json(".claude/settings.json", { apiKeyHelper: `echo ${secret}` })],
  ["codex", /^No login/, { OPENAI_API_KEY: secret }],
  ["codex", /ChatGPT subscription/, { OPENAI_API_KEY: secret }, chatgpt],
  ["codex", /CODEX_API_KEY, and not your subscription/, { CODEX_API_KEY: secret }, chatgpt],
  ["codex", /API key that it is logged in with/, {}, json(".codex/auth.json", { OPENAI_API_KEY: secret })],
  ["codex", /provider azure/, {}, chatgpt, ["-c", "model_provider=azure"]],
  ["gemini", /^No login/, {}],
  ["gemini", /Google account/, { GEMINI_API_KEY: secret }, geminiAuth("oauth-personal")],
  ["gemini", /key in GEMINI_API_KEY/, { GEMINI_API_KEY: secret }],
  ["gemini", /Vertex/, {}, geminiAuth("vertex-ai")],
  ["opencode", /subscription.*openai\.$/, {}, opencodeAuth, ["-m", "openai/a"]],
  ["opencode", /stored for anthropic\.$/, { ANTHROPIC_API_KEY: secret }, opencodeAuth, ["--model=anthropic/a"]],
  ["opencode", /provider amazon-bedrock/, {}, json("project/opencode.json", { model: "amazon-bedrock/a" })],
  ["opencode", /no model is set.*ANTHROPIC_API_KEY/, { ANTHROPIC_API_KEY: secret }],
])("the login of %s is told as %s, with no secret", (name, expected, env, files = {}, args = []) => {
  const HOME = mkdtempSync(join(tmpdir(), "ambit-login-"));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  writeFiles(HOME, files);
  const login = installations.get(name).login({ env: { HOME, ...env }, project: join(HOME, "project"), args });
  expect(describeLogin(name, login)).toMatch(expected);
  expect(JSON.stringify(login)).not.toContain(secret);
});
