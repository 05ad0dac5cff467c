import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "./jobs.js";
import type { Site } from "./people.js";
import type { User } from "./user.js";

/** How long the user stays on another branch, or leaves a commit standing, unless the job ends sooner. */
const longestStayMs = 10_000;

/**
 * Some jobs test what happens if the user acts during their turn, which chance would rarely arrange. Their agent says
 * when it has begun, and waits for the user (see `wait_for` in agent.sh).
 */
export async function actDuringTurn(
  { folder, supervisors }: Site,
  user: User,
  job: Job,
  ended: Promise<unknown>,
): Promise<void> {
  const { name, manner } = job;
  if (!["takes-target", "breaks-unwatched", "merges-draft", "loses-supervisor"].includes(manner)) return;
  const mark = (what: string) => join(folder, "once", `${name}.${what}`);
  const hasEnded = ended.then(() => true);
  /** Waits for the agent's mark, if one is named, or for the job's end. */
  const until = async (what: string | undefined, limitMs = Number.POSITIVE_INFINITY) => {
    for (const began = Date.now(); !(what && existsSync(mark(what))) && Date.now() - began < limitMs; )
      if (await Promise.race([hasEnded, sleep(100)])) return;
  };
  const goOnUntil = (what?: string) => () => {
    writeFileSync(mark("go"), "");
    return until(what, longestStayMs);
  };
  await until("ready");
  if (manner === "loses-supervisor") return supervisors.kill(user.clone);
  if (manner !== "merges-draft") return user.visit(manner === "takes-target" ? "topic" : "unconfigured", goOnUntil());
  // The agent merges a commit of the user's, which is gone from the target when its work lands.
  await user.rewrite(goOnUntil("habit"));
  writeFileSync(mark("rewritten"), "");
}
