import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Project } from "../../context/project.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { fileCard, unhold } from "../../store/cards.js";
import { tend } from "../../store/claims.js";
import { report } from "../proposals/report.js";
import { findHolder, requireOpen } from "../tasks/find.js";

/** Holds a task for a decision that its agent should not make. */
export async function ask(project: Project, request: OneTask & { question: string }): Promise<TaskOutcome> {
  const { id } = await findHolder(project, request.task);
  await project.transact(async (tx) => {
    const task = await tx.task(id);
    requireOpen(task);
    if (task.phase === "landing")
      throw new UserError("task-busy", `${id} is in the queue.`, [`Take it out first: ambit stop ${id}`]);
    await unhold(tx, task, "its agent asked a question");
    await fileCard(tx, id, { kind: "question", text: redact(request.question) });
    await tend(tx, id, project.rules);
  });
  if (project.actor.kind === "agent")
    project.note("End your turn now. Your work is kept, and you will be given the answer.");
  return report(project, await project.store.task(id));
}
