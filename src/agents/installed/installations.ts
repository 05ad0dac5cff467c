import { claudeInstallation } from "../claude/installation.js";
import { codexInstallation } from "../codex/installation.js";
import type { AgentName } from "../dialects.js";
import { geminiInstallation } from "../gemini/installation.js";
import { opencodeInstallation } from "../opencode/installation.js";
import type { Installation } from "./installation.js";

export const installations = new Map(
  Object.entries({
    claude: claudeInstallation,
    codex: codexInstallation,
    gemini: geminiInstallation,
    opencode: opencodeInstallation,
  } satisfies Record<AgentName, Installation>),
);
