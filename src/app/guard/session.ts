import type { HookCall } from "../../agents/hooks/call.js";
import { readSession, type Session, writeSession } from "../../agents/session-file.js";
import { allSessions, belongsToOtherSession, callingCli } from "../../agents/sessions.js";
import { isWithin } from "../../base/files.js";
import { isSameProcess } from "../../base/processes.js";
import type { Repo } from "../../context/repo.js";
import { activeWorkspace, hasEnded, type Task } from "../../model/task.js";
import { claimedIn } from "../tasks/claim-trailer.js";

// A session that the user started has no AMBIT_TASK, so the guard links the session's id to the tasks that it claims.

const recentRefusals = 50;

type SessionCall = HookCall & { asksForClaim: boolean };

/** Whether this call is the result of a claim, and names a task that has blocked a request since the claim began. */
async function showsRefusal({ store }: Repo, { claimingSince }: Session, call: SessionCall): Promise<boolean> {
  if (claimingSince === undefined || call.event !== "result" || !call.asksForClaim) return false;
  return (await store.events({ type: "claim.refused", last: recentRefusals })).some(
    (event) =>
      event.type === "claim.refused" &&
      event.at >= claimingSince &&
      event.data.blockers.some(({ task }) => call.result?.includes(task)),
  );
}

/** Returns the tasks that belong to the session according to this call. */
async function newlyBound(repo: Repo, session: Session, call: SessionCall, files: string[]): Promise<Task[]> {
  const granted = call.event === "result" && call.asksForClaim ? claimedIn(call.result ?? "") : [];
  const belongsToSession = (task: Task) => {
    const workspace = activeWorkspace(task);
    if (granted.includes(task.id) || (workspace && call.event === "start" && isWithin(workspace, call.cwd)))
      return true;
    // Some CLIs do not show the guard the output of a long-running command.
    const wasAskedFor = session.claimingSince !== undefined && task.createdAt >= session.claimingSince;
    return wasAskedFor && workspace !== undefined && files.some((file) => isWithin(workspace, file));
  };
  return (await repo.store.openTasks()).filter(
    (task) => !task.agent && belongsToSession(task) && !belongsToOtherSession(repo.stateDir, session, task.id),
  );
}

/** Updates a session's record from one hook call, and returns the session's open tasks. */
export async function tasksOfSession(repo: Repo, agent: string, call: SessionCall, files: string[]): Promise<Task[]> {
  const { stateDir, store } = repo;
  const process = callingCli(agent);
  const known = readSession(stateDir, agent, call.session);
  // Clearing the conversation gives the same terminal a new session id.
  const inherited =
    known?.tasks ?? allSessions(stateDir).findLast((other) => isSameProcess(other.process, process))?.tasks ?? [];
  const session: Session = { ...known, agent, id: call.session, process, tasks: inherited };
  if (call.event === "tool" && call.asksForClaim) session.claimingSince = Date.now();

  const bound = await newlyBound(repo, session, call, files);
  if (bound.length > 0 || (await showsRefusal(repo, session, call))) session.claimingSince = undefined;
  const ids = [...new Set([...inherited, ...bound.map(({ id }) => id)])];
  const tasks = (await Promise.all(ids.map((id) => store.get("tasks", id)))).filter(
    (task): task is Task => task !== undefined && !hasEnded(task),
  );
  writeSession(stateDir, { ...session, tasks: tasks.map(({ id }) => id) });
  return tasks;
}
