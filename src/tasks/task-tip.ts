
/** The project as a task that lands this way sees it. */
export function landingBy(project: Project, land = project.config.land): Project {
  return { ...project, config: { ...project.config, land } };
}

/** Where a scope's paths and symbols are looked up. With pull requests, the user's own branch falls behind. */
export async function scopeRoot(project: Project, target: string): Promise<string> {
  const { land } = project.config;
  return land === "pr" ? (await knownTipFor(project, { land, target })).commit : `refs/heads/${target}`;
}

/** For pull requests: finds a missing forge, a bad token or an unknown base before an agent is paid for. */
export async function requireForge(project: Project, target: string): Promise<void> {
  if (project.config.land !== "pr" || project.actor.task) return;
  const { forge, remote, site } = await (await import("../forge/open.js")).openHost(project);
  await forge.verify();
  if (await remote.tip(target)) return;
  throw new UserError("no-target", `${site.remote} has no branch "${target}" for a pull request to go into.`, [
    `Push it (git push ${site.remote} ${target}), or name another with --target.`,
  ]);
}

