// Statuses, check runs and required checks in the stand-in for GitHub, and an Actions that runs `push` workflows.

import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { runJob } from "./ci-job.js";
import { example } from "./github-description.js";

const R = "/repos/{owner}/{repo}";
const actionsApp = { id: 15368, slug: "github-actions" };
const templates = {
  combined: example("combined-commit-status"),
  run: example("check-run-paginated").check_runs[0],
  branch: example("branch-get"),
  annotation: example("check-annotation-items")[0],
};

function wireRun({ id, commit, name, conclusion = null, app = actionsApp, summary = null, annotations = [] }) {
  const { run } = templates;
  return {
    ...run,
    ...{ id, name, conclusion, head_sha: commit, status: conclusion ? "completed" : "in_progress" },
    completed_at: conclusion && run.completed_at,
    html_url: `https://github.example/runs/${id}`,
    app: { ...run.app, ...app },
    output: { ...run.output, title: null, summary, text: null, annotations_count: annotations.length },
  };
}

const runOf = ({ checkRuns }, id) => checkRuns[Number(id) - 1];

export const ciRoutes = {
  [`GET ${R}/commits/{ref}/status`]({ repo, path }) {
    if (!repo.hasCommit(path.ref)) return [404, { message: "Not Found" }];
    const latest = new Map(repo.statuses.filter(({ commit }) => commit === path.ref).map((it) => [it.context, it]));
    const statuses = [...latest.values()].map(({ commit, ...status }) => ({
      ...templates.combined.statuses[0],
      ...status,
    }));
    return [
      200,
      { ...templates.combined, sha: path.ref, statuses, total_count: statuses.length },
      { list: "statuses" },
    ];
  },
  [`GET ${R}/commits/{ref}/check-runs`]({ repo, path }) {
    const check_runs = repo.checkRuns
      .filter(({ commit }) => commit === path.ref)
      .map(wireRun)
      .reverse();
    return [200, { total_count: check_runs.length, check_runs }, { list: "check_runs" }];
  },
  [`GET ${R}/check-runs/{check_run_id}/annotations`]: ({ repo, path }) => [
    200,
    runOf(repo, path.check_run_id).annotations.map((it) => ({ ...templates.annotation, ...it })),
  ],
  [`GET ${R}/actions/jobs/{job_id}/logs`]: ({ repo, path }) => [
    302,
    undefined,
    { download: (runOf(repo, path.job_id).log ?? "").replace(/^/gm, "2026-01-02T03:04:05.0000000Z ") },
  ],
  [`GET ${R}/branches/{branch}`]({ repo, path }) {
    const checks = repo.required.map((context) => ({ context, app_id: null }));
    const required_status_checks = { enforcement_level: "everyone", contexts: repo.required, checks };
    return [200, { ...templates.branch, name: path.branch, protection: { enabled: true, required_status_checks } }];
  },
  [`GET ${R}/rules/branches/{branch}`]: ({ repo }) => [200, repo.rules],
};

/** Adds CI to a repository of the stand-in, and returns what people do with it, as for Gitea. */
export function addCi(repo, bare, git) {
  Object.assign(repo, { statuses: [], checkRuns: [], required: [], rules: [] });
  repo.hasCommit = (commit) => git("rev-list", "--ignore-missing", "-1", commit) !== "";
  const addCheckRun = (commit, run) =>
    repo.checkRuns[repo.checkRuns.push({ id: repo.checkRuns.length + 1, commit, ...run }) - 1];

  function startJobs(ref, commit, env, runs) {
    const { on, jobs } = parse(git("show", `${commit}:.github/workflows/ci.yml`));
    if (!on.push.branches.some((pattern) => ref.startsWith(`refs/heads/${pattern.replace("**", "")}`))) return;
    for (const [name, job] of Object.entries(jobs)) {
      const [run, checkRun] = [{ name, commit, ref }, addCheckRun(commit, { name })];
      runs.push(run);
      void runJob(bare, commit, job, env).then(({ passed, log }) => {
        Object.assign(checkRun, { log, conclusion: passed ? "success" : "failure" });
        run.passed = passed;
      });
    }
  }

  return {
    addCheckRun,
    addRule: (rule) => repo.rules.push(rule),
    postStatus: (commit, status) => repo.statuses.push({ id: repo.statuses.length + 1, commit, ...status }),
    requireJobs: (_, names) => repo.required.push(...names),
    startCi(env) {
      const heads = () => git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads").split("\n");
      const [seen, runs] = [new Set(heads()), []];
      const watching = setInterval(() => {
        for (const head of heads().filter((line) => !seen.has(line))) {
          seen.add(head);
          startJobs(...head.split(" "), env, runs);
        }
      }, 200);
      onTestFinished(() => clearInterval(watching));
      return runs;
    },
  };
}
