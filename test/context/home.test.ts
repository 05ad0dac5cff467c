import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

function withDefaultHome(files?) {
  const repo = scratchRepo(files);
  repo.env.AMBIT_HOME = "";
  const workspaces = async (env = {}) =>
    (await repo.start(["doctor"], { env }).done).findings.find(({ name }) => name === "workspaces");
  return { repo, workspaces };
}

test("by default, agents and checks run below no hidden folder", async () => {
  const visible = "! pwd | grep -F /.";
  const { repo } = withDefaultHome({ "ambit.toml": `[checks]\ntest = "${visible}"\n` });
  expect(await repo.run("Work", ["-w", "a"], `touch a; ${visible}`).done).toMatchObject({ code: 0, checked: true });
});

test("XDG_STATE_HOME is followed unless it is hidden", async () => {
  const { repo, workspaces } = withDefaultHome();
  const under = async (state) => (await workspaces({ XDG_STATE_HOME: join(repo.sandbox, state) })).detail;
  expect(await under("state")).toContain(join(repo.sandbox, "state", "ambit"));
  expect(await under(".state")).toContain(join(repo.env.HOME, "ambit-workspaces"));
});

test("a hidden folder that is in use stays, and doctor warns of it", async () => {
  const { repo, workspaces } = withDefaultHome();
  const folder = join(repo.env.HOME, ".local", "state", "ambit");
  mkdirSync(folder, { recursive: true });
  const { status, detail } = await workspaces();
  expect(status).toBe("warning");
  expect(detail).toContain(folder);
  expect(detail).toContain(".local is a hidden folder");
});
