import type { Octokit } from "@octokit/core";
import type { PaginateInterface } from "@octokit/plugin-paginate-rest";
import { type Ci, type Status, stateOf, tidyLog, type Wanted } from "./ci.js";

export interface GithubApi {
  octokit: Octokit & { paginate: PaginateInterface };
  repo: { owner: string; repo: string; headers: Record<string, string> };
  send<T>(what: string, request: () => Promise<T>): Promise<T>;
}

const per_page = 100;

/** GitHub writes "any app" as null or as -1. */
function wantedFrom(name: string, app?: number | null): Wanted {
  return app && app > 0 ? { name, app } : { name };
}

export function githubCi({ octokit, repo, send }: GithubApi): Ci {
  async function commitStatuses(ref: string): Promise<Status[]> {
    const found: Status[] = [];
    // The reply is one object for each page, which `paginate` does not take apart.
    for (let page = 1; ; page++) {
      const route = "GET /repos/{owner}/{repo}/commits/{ref}/status";
      const { statuses, total_count } = (await octokit.request(route, { ...repo, ref, per_page, page })).data;
      for (const { id, context, state, description, target_url } of statuses) {
        const said = { description: description ?? "", url: target_url ?? undefined };
        found.push({ id: `status ${id}`, name: context, state: stateOf(state), word: state, ...said });
      }
      if (statuses.length === 0 || found.length >= total_count) return found;
    }
  }

  async function annotations(check_run_id: number): Promise<string> {
    const route = "GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations";
    return (await octokit.request(route, { ...repo, check_run_id, per_page })).data
      .filter(({ annotation_level }) => annotation_level === "failure")
      .map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`)
      .join("\n");
  }

  async function jobLog(job_id: number): Promise<string> {
    const { data } = await octokit.request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", { ...repo, job_id });
    return tidyLog(data instanceof ArrayBuffer ? new TextDecoder().decode(data) : String(data));
  }

  async function checkRuns(ref: string): Promise<Status[]> {
    const runs = await octokit.paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", {
      ...repo,
      ref,
      per_page,
    });
    return runs
      .toSorted((a, b) => Number(a.id) - Number(b.id))
      .map(({ name, status, conclusion, completed_at, output, app, html_url, details_url, ...run }) => {
        const id = Number(run.id);
        const word = status === "completed" ? (conclusion ?? status) : status;
        // A token may be allowed to read a check run, and not its log.
        const optional = (request: () => Promise<string>) =>
          send(`read the output of ${name}`, request).catch(() => "");
        return {
          id: `run ${id} ${word} ${completed_at}`,
          name,
          state: status === "completed" ? stateOf(word) : "pending",
          word: word.replaceAll("_", " "),
          description: output.title ?? "",
          url: html_url ?? details_url ?? undefined,
          app: app?.id,
          details: async () => [
            output.summary ?? "",
            output.text ?? "",
            output.annotations_count > 0 ? await optional(() => annotations(id)) : "",
            // A job of Actions has the id of its check run.
            app?.slug === "github-actions" ? await optional(() => jobLog(id)) : "",
          ],
        };
      });
  }

  return {
    statuses: (commit) =>
      send("read the statuses and check runs of a commit", async () => [
        ...(await commitStatuses(commit)),
        ...(await checkRuns(commit)),
      ]),
    requiredStatuses: (branch) =>
      send(`read the protection of ${branch}`, async () => {
        // Only an administrator may read the protection itself. The branch has this part of it.
        const { data } = await octokit.request("GET /repos/{owner}/{repo}/branches/{branch}", { ...repo, branch });
        const required = data.protection?.required_status_checks;
        const { contexts = [], checks = [] } = required?.enforcement_level === "off" ? {} : (required ?? {});
        const route = "GET /repos/{owner}/{repo}/rules/branches/{branch}";
        const rules = await octokit.paginate(route, { ...repo, branch, per_page }).catch((error) =>
          // A private repository on a free plan has no rulesets, and an old server has no such route.
          error.status === 404 || (error.status === 403 && /upgrade/i.test(error.message)) ? [] : Promise.reject(error),
        );
        return [
          ...checks.map(({ context, app_id }) => wantedFrom(context, app_id)),
          ...contexts.filter((name) => !checks.some(({ context }) => context === name)).map((name) => ({ name })),
          ...rules
            .flatMap(
              (rule) => (rule.type === "required_status_checks" && rule.parameters?.required_status_checks) || [],
            )
            .map(({ context, integration_id }) => wantedFrom(context, integration_id)),
        ];
      }),
  };
}
