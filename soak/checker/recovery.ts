import { readdirSync } from "node:fs";
import { join } from "node:path";
import { covers, type Entry } from "./claims.js";
import type { Evidence, Finding } from "./evidence.js";
import { eachTaskOf, git } from "./evidence.js";

/** An event that starts something, the events that end it, and whether it may start again before it has ended. */
const spans = [
  { begins: "turn.started", ends: ["turn.ended"], renewable: false },
  { begins: "move.started", ends: ["move.settled"], renewable: true },
  { begins: "queue.taken", ends: ["queue.left"], renewable: true },
  { begins: "task.supervised", ends: ["task.unsupervised"], renewable: true },
  { begins: "task.requested", ends: ["task.landed", "task.released"], renewable: false },
  { begins: "task.reopened", ends: ["task.landed", "task.released"], renewable: false },
];

function leftOpen({ journal }: Evidence): string[] {
  return spans.flatMap(({ begins, ends, renewable }) => {
    const open = new Map<string, number>();
    const restarted: [string, number][] = [];
    for (const { seq, type, subject } of journal) {
      if (ends.includes(type)) open.delete(subject);
      if (type !== begins) continue;
      if (open.has(subject) && !renewable) restarted.push([subject, open.get(subject) as number]);
      open.set(subject, seq);
    }
    return [...restarted, ...open].map(
      ([subject, seq]) => `Event ${seq}, ${begins} of ${subject}, has no matching end event.`,
    );
  });
}

/** The journal and git must agree on what has landed. */
function disagreements({ journal, commits }: Evidence): string[] {
  const landed = new Set(journal.filter(({ type }) => type === "task.landed").flatMap(({ data }) => data.commit ?? []));
  return [
    ...[...landed]
      .filter((id) => !commits.has(id))
      .map((id) => `The journal says that ${id} landed, and the target lacks it.`),
    ...[...commits.values()]
      .filter(({ id, task, isUsers }) => task && !isUsers && !landed.has(id))
      .map(({ id }) => `${id} is on the target, and the journal does not say so.`),
    ...journal
      .filter(({ seq }, index) => seq !== index + 1)
      .slice(0, 1)
      .map(({ seq }) => `The journal has a gap before event ${seq}.`),
  ];
}

/** The errors that chaos or a concurrent command can cause. The jobs should cause no other error. */
const expectedErrors = ["interrupted", "stopped", "task-busy", "agent-running", "not-held", "landed", "busy"];

/** A restart is recorded when it ends, so its outage began up to this long before the record. */
const longestOutageMs = 30_000;

function badEndings({ commands, agents, chaos, readings, jobs, journal }: Evidence): string[] {
  // A child's own change may differ after it has followed a parent.
  const hasFollowed = (task?: string) =>
    journal.some(({ type, subject }) => type === "task.carried" && subject === task);
  return commands
    .flatMap(eachTaskOf)
    .flatMap(({ job, args, pid, at, ms, code, signal, disruptions, reply, stderr }) => {
      const name = `ambit ${args.slice(0, 2).join(" ")} (process ${pid})`;
      if (disruptions.includes("hung")) return `${name} hung.`;
      if (job === "last" && code !== 0) return `${name} failed after the last job had ended: ${reply?.message}`;
      const wasDisrupted =
        disruptions.length > 0 || agents.some(({ did, what }) => did === "kills" && Number(what) === pid);
      if (!reply) return signal && wasDisrupted ? [] : `${name} gave no reply: ${stderr}`;
      const { code: error, message } = reply.error ?? {};
      const overlapsOutage = chaos.some(
        (it) => it.disruption === "restart" && at < it.at + 1000 && at + ms > it.at - longestOutageMs,
      );
      // A killed git process may only cause an error in the command that started it.
      const isExcused =
        !error ||
        expectedErrors.includes(error) ||
        (error === "dependency-failed" && jobs.some((it) => it.job === job && it.after)) ||
        (error === "head_moved" && readings.some((it) => "changed" in it && it.task === args[1])) ||
        (error === "head_moved" && hasFollowed(args[1])) ||
        (error === "store-unreachable" && overlapsOutage) ||
        (["internal", "remote-failed"].includes(error) && disruptions.includes("kill-child"));
      return isExcused ? [] : `${name} failed with ${error}: ${message}`;
    });
}

function damage({ clones, states }: Evidence): string[] {
  const checkouts = states
    .filter(({ when, clone, status }) => when === "after" && states.find((it) => it.clone === clone)?.status !== status)
    .map(({ clone, status }) => `The checkout of clone ${clone} is not as its user left it:\n${status}`);
  const repositories = clones.flatMap((clone) => {
    const locks = ["", "refs/heads"].flatMap((part) =>
      readdirSync(join(clone, ".git", part)).filter((name) => name.endsWith(".lock")),
    );
    try {
      git(clone, ["fsck", "--connectivity-only", "--no-dangling"]);
      git(clone, ["worktree", "list"]);
    } catch (error) {
      return `Git reports that ${clone} is damaged: ${(error as Error).message}`;
    }
    return locks.map((lock) => `${lock} was left in ${clone}.`);
  });
  return [...checkouts, ...repositories];
}

/** Only jobs with these behaviors are released. Any other job that an agent has worked on must land. */
const neverLanding = [
  "fails",
  "breaks",
  "breaks-unwatched",
  "clashes",
  "walks-away",
  "reviewed-released",
  "reviewed-broken",
];

/** The soak's agent ignores a split, so everything that it writes may be undeclared, and then be trimmed. */
function wasTrimmedAway({ journal, agents, commands }: Evidence, task: string): boolean {
  const scope: Entry[] = journal.find(({ type, subject }) => type === "task.requested" && subject === task)?.data.scope;
  const written = agents.filter((entry) => entry.task === task && entry.did === "wrote");
  return (
    written.length > 0 &&
    !written.some(({ what }) => scope.some((entry) => entry.mode !== "read" && covers(entry, what))) &&
    commands.some(({ args }) => args[0] === "trim" && args[1] === task)
  );
}

function unfinished(evidence: Evidence): string[] {
  const { jobs, agents } = evidence;
  const worked = new Set(agents.map(({ task }) => task));
  return jobs.flatMap(({ job, manner, task = "", end }) => {
    if (end === "stuck") return `${job} (${task}) never finished.`;
    if (end === "landed" || !worked.has(task) || neverLanding.includes(manner) || wasTrimmedAway(evidence, task))
      return [];
    return `${job} (${task}) was dropped.`;
  });
}

/** Promise 6. */
export function everythingRecovers(evidence: Evidence): Finding {
  const { commands } = evidence;
  const cases = commands.filter(({ disruptions }) => disruptions.length > 0).length;
  return {
    cases: { commands: commands.length, disrupted: cases },
    violations: [
      ...unfinished(evidence),
      ...leftOpen(evidence),
      ...disagreements(evidence),
      ...badEndings(evidence),
      ...damage(evidence),
      ...evidence.lingering.map(({ pid }) => `The supervisor (process ${pid}) stayed when it had nothing to do.`),
    ],
  };
}
