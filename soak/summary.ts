import type { Evidence, Finding } from "./checker/evidence.js";
import { carriesOfChildren } from "./checker/stacks.js";

function tally(names: string[]): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const sorted = [...counts].sort(([, a], [, b]) => b - a);
  return sorted.map(([name, count]) => `${count} ${name}`).join(", ") || "none";
}

function describeStacks(evidence: Evidence): string {
  const of = (wanted: string) => evidence.journal.filter(({ type }) => type === wanted);
  const counts = {
    "stacked on a parent": of("stack.joined").filter(({ data }) => data.parents.length > 0).length,
    "carries of a child": carriesOfChildren(evidence),
    "changes of a parent": of("parent.changed").length,
    "releases of a parent": new Set(of("parent.released").map(({ data }) => data.task)).size,
    "waits for a turn": of("turn.waiting").filter(({ data }) => data.tasks.length > 0).length,
    "passes of a waiter": of("claim.passed").length,
  };
  return Object.entries(counts)
    .map(([what, count]) => `${count} ${what}`)
    .join(", ");
}

/** What happened in a run, to show which cases it covered. */
export function describeRun(evidence: Evidence): string[] {
  const { journal, jobs, commands, chaos, user, clones } = evidence;
  const events = (...types: string[]) => tally(journal.map(({ type }) => type).filter((type) => types.includes(type)));
  const disruptions = chaos.map(({ disruption }) => disruption.split(" "));
  const seconds = ((journal.at(-1)?.at ?? 0) - (journal[0]?.at ?? 0)) / 1000;
  return [
    `Run       ${Math.round(seconds)} s, ${clones.length} clone(s), ${commands.length} commands, ${journal.length} events`,
    `Tasks     ${tally(jobs.map(({ end }) => end))}`,
    `Claims    ${events("claim.waiting", "claim.refused", "claim.widened", "claim.lapsed", "claim.retaken")}`,
    `Stacks    ${describeStacks(evidence)}`,
    `Detached  ${events("supervisor.started", "supervisor.ended", "turn.continued", "environment.lost")}`,
    `Verdicts  ${tally(journal.filter(({ type }) => type === "task.returned").map(({ data }) => data.kind))}`,
    `Answers   ${tally(commands.map(({ reply }) => reply?.error?.code ?? reply?.outcome ?? "none"))}`,
    `Chaos     ${tally(disruptions.map(([disruption]) => disruption as string))}`,
    `Aimed at  ${tally(disruptions.flatMap(([, moment]) => moment ?? []))}`,
    `Users     ${tally(user.map(({ did }) => did))}`,
  ];
}

const maxShown = 8;

export function wasTried({ cases }: Finding): boolean {
  return Object.values(cases).every((count) => count > 0);
}

export function describeFindings(findings: (Finding & { promise: number; rule: string })[]): string[] {
  return findings.flatMap((finding) => {
    const { promise, rule, cases, violations } = finding;
    const result =
      violations.length > 0 ? `BROKEN ${violations.length} times` : wasTried(finding) ? "held" : "NOT TRIED";
    const examined = Object.entries(cases).map(([kind, count]) => `${count} ${kind}`);
    return [
      `${promise}. ${rule.padEnd(33)} ${result}: ${examined.join(", ")}`,
      ...violations.slice(0, maxShown).map((line) => `     ${line}`),
    ];
  });
}
