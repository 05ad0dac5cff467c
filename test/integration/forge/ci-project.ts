import { until } from "../../support/repo.js";
import { forgeProject } from "./project.js";

export const workflowFile = ".github/workflows/ci.yml";

export function workflow(branches = ["ambit/staging/**"], jobs = { test: "sh test.sh" }) {
  const lines = Object.entries(jobs).map(
    ([name, run]) => `  ${name}:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ${JSON.stringify(run)}\n`,
  );
  return `name: ci\non:\n  push:\n    branches: ${JSON.stringify(branches)}\njobs:\n${lines.join("")}`;
}

/** A project that lands on the forge, and whose CI fails if a text file says "broken". */
export async function ciProject(forge, { turns, checks = 'ci = { forge = ["test"] }', config = "", base = {} } = {}) {
  const files = { [workflowFile]: workflow(), "test.sh": "! grep -H broken *.txt\n", ...base };
  const project = await forgeProject(forge, turns, { checks, config: `push = true\n${config}`, base: files });
  const { repo, hosted } = project;
  // The queue pushes with the user's own credentials.
  repo.git("config", `url.${hosted.pushUrl}.insteadOf`, hosted.origin);
  const staging = () =>
    [...repo.git("ls-remote", hosted.pushUrl, "refs/heads/ambit/staging/*").matchAll(/^(\w+)\t(.*)$/gm)].map(
      ([, commit, ref]) => ({ commit, ref }),
    );
  return {
    ...project,
    staging,
    /** Waits for a staging branch other than `earlier`. */
    staged: (earlier = undefined) => until(() => staging().find(({ ref }) => ref !== earlier?.ref)),
    startCi: () => hosted.startCi(repo.env),
    write: (name, text = "fine") => repo.run(`Write ${name}`, ["-w", name], `echo ${text} > ${name}`),
  };
}
