import { expect, onTestFinished, test } from "vitest";
import { until } from "../../support/repo.js";
import { startGithub } from "../forge/github.js";
import { scratchTeam, sharedServer } from "./team.js";

const shared = sharedServer();

test("another machine takes over the CI run of a killed drainer, and lands the commit that was staged", async () => {
  const forge = await startGithub();
  onTestFinished(forge.stop);
  const hosted = forge.createRepo();
  const config = `${hosted.config}[checks]\nci = { forge = ["test"] }\n`;
  const { repo, machine } = scratchTeam(shared.postgres.url, { "ambit.toml": config });
  repo.git("push", "-q", hosted.pushUrl, "main");
  const [ann, bob] = ["ann", "bob"].map((user) => machine(user, { address: hosted.origin, env: hosted.env }));
  bob.git("config", "user.name", "Bob");
  const branches = () => repo.git("ls-remote", hosted.origin, "refs/heads/ambit/staging/*");

  const running = ann.run("Add a", ["-w", "a.txt"], "echo a > a.txt");
  const staged = await until(branches);
  running.child.kill("SIGKILL");
  await running.done;
  const landing = bob.start(["land", (await bob.taskIn("landing")).id]);
  await until(() => repo.sh("cat .git/ambit/checks/*.log || true", bob.root).includes("Found its run"));
  expect(branches()).toBe(staged);

  const [commit] = staged.split("\t");
  hosted.addCheckRun(commit, { name: "test", conclusion: "success" });
  expect(await landing.done).toMatchObject({ outcome: "landed", commit });
  expect([branches(), forge.faults]).toEqual(["", []]);
});
