import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { workflowFor } from "../../src/agents/workflow.js";
import { installsFromRegistry } from "../../src/agents/workflow-install.js";
import { scratchRepo } from "../support/repo.js";

const path = ".github/workflows/conflict-fix.yml";
const commit = "0123456789abcdef0123456789abcdef01234567";

test.each([
  ["- run: npm install --global ambit-cli@0.1.0 @openai/codex", true],
  ["- run: npm i -g ambit-cli\r\n", true],
  ['  npm install -g \\\n    "ambit-cli@^0.1"', true],
  ["- run: npx --yes ambit worker", true],
  ["- run: pnpm add -g ambit-cli", true],
  ["# npm install --global ambit-cli", false],
  ["- run: npm install --global ./ambit-cli", false],
  ["- run: npm install --global . && ambit worker", false],
  [`- run: npm install -g git+https://example.com/ambit#${commit}`, false],
])("whether %j installs Ambit from the registry: %s", (workflow, expected) => {
  expect(installsFromRegistry(workflow)).toBe(expected);
});

test("the workflow installs only from a pinned source, and doctor warns of one that uses the registry", async () => {
  const repo = scratchRepo({ [path]: "steps:\n  - run: npm install --global ambit-cli@0.1.0\n" });
  const init = (...flags) => repo.ambit("init", "--workflow", "--agent", "codex", ...flags);
  const warnings = async () => (await repo.ambit("doctor")).findings.filter(({ name }) => name === "workflow");
  expect(await warnings()).toMatchObject([{ status: "warning", detail: expect.stringContaining(path) }]);
  expect(await init()).toMatchObject({ outcome: "unchanged", notes: [expect.stringContaining("does not own")] });

  repo.sh(`rm ${path}`);
  const url = "https://example.com/ambit.git";
  for (const source of [
    "ambit-cli",
    url,
    `${url}#main`,
    `${url}#0123456`,
    `https://u:p@example.com/a#${commit}`,
    `${url}$\{{x}}#${commit}`,
  ])
    expect(await init("--source", source)).toMatchObject({ code: 2 });
  expect(await init("--source", `${url}#${commit}`)).toMatchObject({ outcome: "ok" });
  expect(repo.read(path)).toContain(`AMBIT_SOURCE: "${url}#${commit}"`);
  expect(await warnings()).toEqual([]);

  repo.sh(`rm ${path}`);
  expect(await init()).toMatchObject({ outcome: "ok", notes: [expect.stringContaining("AMBIT_SOURCE")] });
  expect(repo.read(path)).toContain("vars.AMBIT_SOURCE");
  expect(repo.read(path)).not.toContain("ambit-cli");
});

test.each([
  ["claude", ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"]],
  ["codex", ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"]],
])("the workflow for %s needs no blocked trigger, and takes either login", (agent, secrets) => {
  const { on, jobs } = parse(workflowFor(agent));
  expect(Object.keys(on)).toEqual(["push", "schedule", "workflow_dispatch"]);
  expect(Object.keys(jobs.resolve.steps.at(-1).env)).toEqual(["GITHUB_TOKEN", ...secrets]);
  expect(jobs.resolve.steps.some(({ run }) => run?.includes("unprivileged_userns=0"))).toBe(agent === "codex");
});

test.each([
  ["key", "", "ANTHROPIC_API_KEY=key"],
  ["", "token", "CLAUDE_CODE_OAUTH_TOKEN=token"],
  ["key", "token", "CLAUDE_CODE_OAUTH_TOKEN=token"],
])("with the key %j and the token %j, the workflow's worker gets only %s", (key, token, wanted) => {
  const [before] = parse(workflowFor("claude")).jobs.resolve.steps.at(-1).run.split("ambit worker");
  const env = { PATH: process.env.PATH, ANTHROPIC_API_KEY: key, CLAUDE_CODE_OAUTH_TOKEN: token };
  const given = execFileSync("sh", ["-ec", `${before}env`], { env, encoding: "utf8" });
  expect(given.match(/^(ANTHROPIC|CLAUDE).*/gm)).toEqual([wanted]);
});

test("doctor says how to replace a workflow that GitHub no longer starts, and leaves other workflows alone", async () => {
  const trigger = "on:\n  pull_request_target:\n";
  const repo = scratchRepo({
    [path]: `${trigger}steps:\n  - run: ambit worker --poll --once --skip-forks --agent codex --json\n`,
    ".github/workflows/label.yml": trigger,
  });
  expect((await repo.ambit("doctor")).findings.filter(({ name }) => name === "workflow")).toMatchObject([
    { status: "warning", detail: expect.stringMatching(/pull_request_target.*ambit init --workflow --agent codex/s) },
  ]);
});
