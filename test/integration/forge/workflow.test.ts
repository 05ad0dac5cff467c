import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";
import { service } from "./services.js";

const path = ".github/workflows/conflict-fix.yml";

test.each(["claude", "codex", "mine"])(
  "the workflow for %s passes actionlint, which minds a title in a script",
  async (agent) => {
    const repo = scratchRepo({ "ambit.toml": '[agents.mine]\ncommand = "my-agent"\n' });
    expect((await repo.ambit("init", "--workflow", "--agent", agent)).outcome).toBe("ok");
    const lint = () => spawnSync(service("actionlint"), [path], { cwd: repo.root, encoding: "utf8" });
    expect(lint()).toMatchObject({ status: 0, stdout: "" });
    repo.write({ [path]: `${repo.read(path)}      - run: echo $\{{ github.event.pull_request.title }}\n` });
    expect(lint().stdout).toContain("untrusted");
  },
);
