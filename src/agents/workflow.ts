import { adapters } from "./adapters.js";
import { installations } from "./installed/installations.js";
import { installScript } from "./workflow-install.js";

export const workflowPath = ".github/workflows/conflict-fix.yml";

/** The secrets that the workflow passes to a built-in agent: an API key, and a subscription's token if it takes one. */
export function agentSecrets(agent: string): string[] {
  return [adapters.get(agent)?.apiKeyVariable ?? [], installations.get(agent)?.tokenVariable ?? []].flat();
}

const allowNamespaces = `
      - name: Allow the user namespaces that Codex's sandbox needs
        run: |
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          fi`;

const expression = (text: string) => `$\{{ ${text} }}`;

/**
 * The text of the workflow. To prevent script injection, it uses no title, branch name or path of a pull request: the
 * worker reads those from the API. `agent` must be a plain word, and `source` must match `pinnedSource`.
 */
export function workflowFor(agent: string, source?: string): string {
  const secrets = agentSecrets(agent);
  const [key, token] = secrets;
  // A secret that is not set arrives as an empty variable.
  const dropEmpty = secrets.map((name) => `          [ -n "$${name}" ] || unset ${name}\n`).join("");
  // The CLI would bill the key, although the user has given a subscription's token.
  const dropKey = token ? `          [ -z "$${token}" ] || unset ${key}\n` : "";
  const installAgent = key ? `\n      - run: npm install --global ${adapters.get(agent)?.npmPackage}` : "";
  return `# Keeps open pull requests free of conflicts. Written by \`ambit init --workflow\`.
name: conflict-fix

# A push to the default branch makes most conflicts, and the schedule finds the others. No event of a pull request
# serves: GitHub sends none with secrets for one that conflicts, unless the repository allows that.
on:
  push:
  schedule:
    - cron: "23 * * * *"
  workflow_dispatch:

permissions: {}

jobs:
  resolve:
    if: github.event_name != 'push' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # Each run looks at every pull request, so one that waits can stand in for those before it.
    concurrency: conflict-fix
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      # This job has secrets. It must never check out a pull request, and must keep --skip-forks.
      - uses: actions/checkout@v5
        with:
          ref: ${expression("github.event.repository.default_branch")}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      # Add here whatever else ${key ? "the checks need" : "the checks and the agent need"}.
      - name: Install Ambit from a pinned source
        run: |
${installScript.replace(/^/gm, " ".repeat(10))}
        env:
          AMBIT_SOURCE: ${source ? JSON.stringify(source) : expression("vars.AMBIT_SOURCE")}${installAgent}${agent === "codex" ? allowNamespaces : ""}
      - run: |
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"
      # A card that waits for a person is no failure: its pull request shows it.
      - run: |
${dropKey}${dropEmpty}          ambit worker --poll --once --skip-forks --agent ${agent} --json > "$RUNNER_TEMP/ambit.json" || true
          node -e '
            const result = require(process.argv[1]);
            console.log(result);
            const isFine = ({ outcome }) => ["resolved", "unchanged", "needs-person"].includes(outcome);
            process.exitCode = result.results?.every(isFine) && !result.notes ? 0 : 1;
          ' "$RUNNER_TEMP/ambit.json"
        env:
          # What the workflow's own token pushes starts no CI unasked. A token in this secret does.
          GITHUB_TOKEN: ${expression("secrets.AMBIT_GITHUB_TOKEN || github.token")}
${secrets.map((name) => `          ${name}: ${expression(`secrets.${name}`)}\n`).join("")}`;
}
