import { readdirSync } from "node:fs";
import { join } from "node:path";
import { covers, type Entry } from "./claims.js";
import type { Evidence, Finding } from "./evidence.js";
import { git } from "./evidence.js";

/** What was begun, what ends it, and whether it may be begun anew without that. */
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
    const overtaken: [string, number][] = [];
    for (const { seq, type, subject } of journal) {
      if (ends.includes(type)) open.delete(subject);
      if (type !== begins) continue;
      if (open.has(subject) && !renewable) overtaken.push([subject, open.get(subject) as number]);
      open.set(subject, seq);
    }
    return [...overtaken, ...open].map(
      ([subject, seq]) => `Event ${seq}, ${begins} of ${subject}, was never brought to an end.`,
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
      .filter(({ id, task }) => task && !landed.has(id))
      .map(({ id }) => `${id} is on the target, and the journal does not say so.`),
    ...journal
      .filter(({ seq }, index) => seq !== index + 1)
      .slice(0, 1)
      .map(({ seq }) => `The journal has a gap before event ${seq}.`),
  ];
}

/** The errors that chaos and a rival's command bring about. The jobs give no cause for any other. */
const passing = ["interrupted", "stopped", "task-busy", "agent-running", "not-held", "landed", "busy"];

/** A restart is recorded when it is over. */
const longestOutageMs = 30_000;

function badEndings({ commands, agents, chaos }: Evidence): string[] {
  return commands.flatMap(({ job, args, pid, at, ms, code, signal, strikes, reply, stderr }) => {
    const name = `ambit ${args.slice(0, 2).join(" ")} (process ${pid})`;
    if (strikes.includes("hung")) return `${name} hung.`;
    if (job === "last" && code !== 0) return `${name} failed after all was over: ${reply?.message}`;
    const wasStruck = strikes.length > 0 || agents.some(({ did, what }) => did === "kills" && Number(what) === pid);
    if (!reply) return signal && wasStruck ? [] : `${name} gave no answer: ${stderr}`;
    const { code: error, message } = reply.error ?? {};
    const metOutage = chaos.some(
      (it) => it.strike === "restart" && at < it.at + 1000 && at + ms > it.at - longestOutageMs,
    );
    // Only the command whose own git was killed may fail of that.
    const isExcused =
      !error ||
      passing.includes(error) ||
      (error === "store-unreachable" && metOutage) ||
      (["internal", "remote-failed"].includes(error) && strikes.includes("kill-child"));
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
      return `Git finds ${clone} damaged: ${(error as Error).message}`;
    }
    return locks.map((lock) => `${lock} was left in ${clone}.`);
  });
  return [...checkouts, ...repositories];
}

/** Only these are given up by their person. Any other that an agent has worked on must land. */
const hopeless = ["fails", "breaks", "clashes"];

/** The soak's agent does not heed a split, so all that it writes may be undeclared, and its person may trim that. */
function wasTrimmedAway({ journal, agents, commands }: Evidence, task: string): boolean {
  const scope: Entry[] = journal.find(({ type, subject }) => type === "task.requested" && subject === task)?.data.scope;
  const written = agents.filter((entry) => entry.task === task && entry.did === "wrote");
  return (
    written.length > 0 &&
    !written.some(({ what }) => scope.some((entry) => entry.mode !== "read" && covers(entry, what))) &&
    commands.some(({ args }) => args.join(" ") === `trim ${task}`)
  );
}

function unfinished(evidence: Evidence): string[] {
  const { jobs, agents } = evidence;
  const worked = new Set(agents.map(({ task }) => task));
  return jobs.flatMap(({ job, manner, task = "", end }) => {
    if (end === "stuck") return `${job} (${task}) came to no end.`;
    if (end === "landed" || !worked.has(task) || hopeless.includes(manner) || wasTrimmedAway(evidence, task)) return [];
    return `${job} (${task}) was dropped.`;
  });
}

/** Promise 6. */
export function everythingRecovers(evidence: Evidence): Finding {
  const { commands } = evidence;
  const cases = commands.filter(({ strikes }) => strikes.length > 0).length;
  return {
    cases,
    looked: `${cases} of ${commands.length} commands struck`,
    broken: [
      ...unfinished(evidence),
      ...leftOpen(evidence),
      ...disagreements(evidence),
      ...badEndings(evidence),
      ...damage(evidence),
    ],
  };
}
