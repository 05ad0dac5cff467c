import type { Fleet } from "./fleet.js";
import type { Job } from "./jobs.js";
import { agentArguments, workByHand } from "./people.js";
import { type Reply, record } from "./records.js";
import type { Clone } from "./world.js";

/**
 * Records what a person has read of a task before they land or allow it. For some jobs, a colleague changes the work
 * between the reading and the answer. The person does not see that happen.
 */
export class Reviewer {
  private wasChanged = false;
  private last?: Reply;
  private readonly folder: string;
  private readonly fleet: Fleet;
  private readonly clone: Clone;
  private readonly job: Job;

  constructor(folder: string, fleet: Fleet, clone: Clone, job: Job) {
    this.folder = folder;
    this.fleet = fleet;
    this.clone = clone;
    this.job = job;
  }

  read(reply: Reply): void {
    const { task, diff = "", undeclared = [] } = reply;
    this.last = reply;
    const lines = diff.split("\n").flatMap((line) => (line.startsWith("+") ? line.slice(1) : []));
    if (task && lines.length + undeclared.length > 0)
      record(this.folder, "readings", { task: task.id, lines, undeclared });
  }

  /** Does what comes before a command. Returns the command to run, or undefined if the diff could not be read. */
  async prepare(command: string[], task?: string): Promise<string[] | undefined> {
    const { name, manner, anchor, extra } = this.job;
    if (command[0] === "allow" && manner === "strays-again") await this.changeOnce("violation", `${extra}.more`, true);
    if (command[0] !== "land" || !manner.startsWith("reviewed")) return command;
    const shown = await this.fleet.ambit(this.clone, ["diff", task as string], name);
    if (shown?.outcome !== "ok") return undefined;
    this.read(shown);
    if (["reviewed-edited", "reviewed-reproposed"].includes(manner) && shown.task?.phase === "proposed")
      await this.changeOnce("review", extra, manner === "reviewed-reproposed");
    // Some type the command themselves, without the version that the offered one names.
    return anchor % 2 === 1 ? ["land", task as string] : command;
  }

  private async changeOnce(changed: "review" | "violation", path: string, proposes: boolean): Promise<void> {
    const task = this.last?.task;
    if (this.wasChanged || !task?.workspace) return;
    const args = agentArguments({ ...this.job, paths: [path] }, "plain");
    this.wasChanged = await workByHand(this.folder, this.clone, task.id, task.workspace, args);
    if (!this.wasChanged) return;
    record(this.folder, "readings", { task: task.id, changed });
    if (proposes) await this.fleet.ambit(this.clone, ["propose", task.id], `colleague of ${this.job.name}`);
  }
}
