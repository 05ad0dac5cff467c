import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { runJob } from "./ci-job.js";

/**
 * A stand-in for act_runner, which neither Debian nor conda-forge has. It speaks the runner's protocol, so it is Gitea
 * that matches a workflow's triggers, names and posts the statuses, and keeps the logs.
 */
export async function startRunner(url: string, registration: string, cloneUrl: string, env) {
  let identity = {};
  async function call(method, body) {
    const response = await fetch(`${url}/api/actions/runner.v1.RunnerService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", connection: "close", ...identity },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return response.json();
  }
  /** Gitea's database may be busy, and a real runner tries again too. */
  const insist = (method, body, tries = 20) =>
    call(method, body).catch((error) =>
      tries > 0 ? sleep(200).then(() => insist(method, body, tries - 1)) : Promise.reject(error),
    );
  const { runner } = await insist("Register", { name: "stand-in", token: registration, labels: ["ubuntu-latest"] });
  identity = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };

  const runs = [];
  async function work({ id, workflowPayload, context: { sha, ref } }) {
    const [[name, job]] = Object.entries(parse(Buffer.from(workflowPayload, "base64").toString()).jobs);
    const run = runs[runs.push({ name, commit: sha, ref }) - 1];
    const { passed, log } = await runJob(cloneUrl, sha, job, env);
    const time = new Date().toISOString();
    const rows = log.split("\n").map((content) => ({ time, content }));
    await insist("UpdateLog", { taskId: id, index: 0, rows, noMore: true });
    await insist("UpdateTask", {
      state: { id, result: passed ? "RESULT_SUCCESS" : "RESULT_FAILURE", stoppedAt: time },
    });
    run.passed = passed;
  }

  let isOver = false;
  const polling = (async () => {
    while (!isOver) {
      const { task } = await insist("FetchTask", {});
      if (task) work(task).catch((error) => isOver || Promise.reject(error));
      else await sleep(200);
    }
  })();
  onTestFinished(() => {
    isOver = true;
    return polling;
  });
  return runs;
}
