import type { Reply } from "../records.js";
import type { Evidence, Finding } from "./evidence.js";

const some = (list: unknown[] | undefined) => (list?.length ?? 0) > 0;

function namesObstacle(reply: Reply, tasks: Set<string>): boolean {
  switch (reply.outcome) {
    case "not-granted":
    case "lease-lost":
      return (
        some(reply.blockers) &&
        (reply.blockers ?? []).every(({ task, path }) => tasks.has(task.id) && task.holder && task.intent && path)
      );
    case "scope-violation":
      return some(reply.undeclared) || some(reply.outside);
    case "conflict":
      return some(reply.reconciliation?.conflicts);
    case "check-failed":
      return some(reply.checks?.filter(({ status }) => status === "failed" || status === "timed-out"));
    case "root-diverged":
      return some(reply.paths) || /Git could not|in the middle of|was rejected/.test(reply.message ?? "");
    case "needs-person":
      return some(reply.card?.notes);
    default:
      return true; // Its message is all that there is to name.
  }
}

/** Promise 7. That the offered commands work is shown by the jobs, which come to their ends by them. */
export function everyNoExplains({ commands, journal }: Evidence): Finding {
  const tasks = new Set(journal.filter(({ type }) => type === "task.requested").map(({ subject }) => subject));
  const refusals = commands.flatMap(({ args, pid, code, reply }) => (reply && code ? { args, pid, reply } : []));
  const broken = refusals.flatMap(({ args, pid, reply }) => {
    const hasNext = reply.options?.some(({ command }) => command.startsWith("ambit ")) || some(reply.error?.hints);
    const lacks = [!reply.message && "reason", !namesObstacle(reply, tasks) && "obstacle", !hasNext && "next step"];
    return lacks.flatMap((what) =>
      what
        ? `ambit ${args.slice(0, 2).join(" ")} (process ${pid}) said ${reply.outcome} with no ${what}: ${reply.message}`
        : [],
    );
  });
  return { cases: refusals.length, looked: `${refusals.length} refusals`, broken };
}
