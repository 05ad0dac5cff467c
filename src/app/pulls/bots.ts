import type { Context } from "../../context/context.js";
import type { Pull } from "../../forge/forge.js";
import { isOwnLabel } from "../cards/mirror.js";
import { openCardOf } from "./cards.js";
import type { Scanned } from "./scan.js";

const names = "dependabot|renovate|depfu|greenkeeper|pyup|snyk|scala-steward|pre-commit-ci";
const botLogin = new RegExp(`^(${names})([-_]?bot|-preview)?(\\[bot\\])?$`, "i");
/** A bot that users host themselves can have any login, but keeps the names of its branches. */
const botBranch = new RegExp(`^(${names})/`);

function isFromDependencyBot({ author, branch }: Pull): boolean {
  return botLogin.test(author) || botBranch.test(branch);
}

const mentioned = new Set<string>();

/**
 * A dependency bot rebases its own branch, and stops doing so once someone else has pushed to it. So its pull request
 * gets a card only if a person has asked for one.
 */
export async function isLeftToBot(
  ctx: Context<"repo" | "settings" | "output">,
  { pull, found }: Scanned,
): Promise<boolean> {
  const { number, url, labels } = pull;
  if (ctx.settings.config.forge.resolveBots || !isFromDependencyBot(pull)) return false;
  if (labels.some(isOwnLabel) || (await openCardOf(ctx.repo.store, number))) return false;
  if (found?.state === "conflicted" && !mentioned.has(url)) {
    mentioned.add(url);
    const text = `#${number} conflicts, and is left to its dependency bot. To resolve it anyway: ambit resolve --pr ${number}`;
    ctx.output.progress({ kind: "info", text });
  }
  return true;
}
