import { existsSync, mkdtempSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { knownAgents } from "../../src/agents/dialects.js";

/** Takes the developer's own agent CLIs off a scratch repository's PATH, because `doctor --deep` starts each that it finds. */
export function hideAgentClis({ env, sandbox }) {
  const without = (folder) => {
    if (folder.startsWith(sandbox) || !knownAgents.some((name) => existsSync(join(folder, name)))) return folder;
    const links = mkdtempSync(join(sandbox, "path-"));
    for (const name of readdirSync(folder))
      if (!knownAgents.includes(name)) symlinkSync(join(folder, name), join(links, name));
    return links;
  };
  env.PATH = env.PATH.split(delimiter).map(without).join(delimiter);
}
