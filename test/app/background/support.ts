import { isRunning, scratchRepo, until } from "../../support/repo.js";

/** A scratch repository whose one check fails on the word BAD. */
export function backgroundRepo(config = "", files = {}) {
  const repo = scratchRepo({
    "a.txt": "a\n",
    "ambit.toml": `${config}\n[checks]\nwords = "! grep -r BAD --include='*.txt' ."\n`,
    ...files,
  });
  const supervisor = async () => (await repo.events("supervisor.started")).at(-1)?.data.process.pid;
  return Object.assign(repo, {
    /** `ambit start` with a shell script as the agent. The task gets its intent as its name. */
    begin: (name, flags, script, options = {}) =>
      repo.start(["start", name, "--name", name, ...flags, "--", "sh", "-ec", script], options).done,
    supervisor,
    async killSupervisor(signal = "SIGKILL") {
      const pid = await until(supervisor);
      process.kill(pid, signal);
      await until(() => !isRunning(repo, pid));
    },
    /** Waits without running a command that would start a supervisor. */
    reaches: (name, phase) => until(async () => (await repo.task(name)).phase === phase, `${name} to be ${phase}`),
  });
}
