import { cli, manyFiles, ms, report, Scratch, sideBySide } from "./measure.js";

export function startUp(): Promise<void> {
  return new Scratch([...manyFiles(500), ["ambit.toml", '[checks]\ntest = "true"\n']]).use(async (repo) => {
    const { task } = await repo.ambit(["claim", "Hold the folder", "-w", "pkg/0/1/**"]);
    repo.write(task.workspace, "pkg/0/1/file100.js", "changed\n");
    const refusal = ["run", "Want the folder", "-w", "pkg/0/**/*.js", "--", "true"];
    const [bare = 0, refused = 0, status = 0] = await sideBySide(
      31,
      () => repo.node(["-e", "0"]),
      () => repo.node([cli, ...refusal], [10]),
      () => repo.node([cli, "status"]),
    );
    report("a refusal, over `node -e 0`", refused / bare, "x", 4, ms(refused, bare));
    report("status, over `node -e 0`", status / bare, "x", 4, ms(status, bare));
    report("a refusal's memory", await repo.peakMb(refusal, [10]), " MB", 100);
    report("status's memory", await repo.peakMb(["status"]), " MB", 100);
  });
}

export function guard(): Promise<void> {
  return new Scratch(manyFiles(500)).use(async (repo) => {
    const { task } = await repo.ambit(["claim", "Hold the folder", "-w", "pkg/0/1/**"]);
    const env = { AMBIT_TASK: task.id, AMBIT_WORKSPACE: task.workspace };
    const call = (path: string) => {
      const tool_input = { file_path: `${task.workspace}/${path}`, content: "changed\n" };
      const payload = {
        session_id: "s",
        cwd: task.workspace,
        hook_event_name: "PreToolUse",
        tool_name: "Write",
        tool_input,
      };
      return repo.node([cli, "hook", "claude"], [0], { env, input: JSON.stringify(payload) });
    };
    const expecting = (path: string, denied: boolean) => async () => {
      if ((await call(path)).includes("deny") !== denied) throw new Error(`The guard misjudged ${path}.`);
    };
    const [bare = 0, allowed = 0] = await sideBySide(
      31,
      () => repo.node(["-e", "0"]),
      expecting("pkg/0/1/file100.js", false),
    );
    report("the guard allowing an edit by path, over `node -e 0`", allowed / bare, "x", 2, ms(allowed, bare));
    const [again = 0, denied = 0] = await sideBySide(
      11,
      () => repo.node(["-e", "0"]),
      expecting("pkg/0/0/file0.js", true),
    );
    report("the guard denying one", denied / again, "x", undefined, ms(denied, again));
  });
}
