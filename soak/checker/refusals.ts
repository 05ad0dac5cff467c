import type { Reply } from "../records.js";
import { type Evidence, eachTaskOf, type Finding } from "./evidence.js";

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
      return true; // The other outcomes have only a message.
  }
}

/** Promise 7. The jobs finish by running the suggested commands, which shows that those commands work. */
export function everyNoExplains({ commands, journal }: Evidence): Finding {
  const tasks = new Set(journal.filter(({ type }) => type === "task.requested").map(({ subject }) => subject));
  const refusals = commands
    .flatMap(eachTaskOf)
    .flatMap(({ args, pid, code, reply }) => (reply && code ? { args, pid, reply } : []));
  const violations = refusals.flatMap(({ args, pid, reply }) => {
    const hasNext = reply.options?.some(({ command }) => command.startsWith("ambit ")) || some(reply.error?.hints);
    const lacks = [!reply.message && "reason", !namesObstacle(reply, tasks) && "obstacle", !hasNext && "next step"];
    return lacks.flatMap((what) =>
      what
        ? `ambit ${args.slice(0, 2).join(" ")} (process ${pid}) said ${reply.outcome} with no ${what}: ${reply.message}`
        : [],
    );
  });
  return { cases: { refusals: refusals.length }, violations };
}
