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
