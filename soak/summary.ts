import type { Evidence, Finding } from "./checker/evidence.js";

function tally(names: string[]): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const sorted = [...counts].sort(([, a], [, b]) => b - a);
  return sorted.map(([name, count]) => `${count} ${name}`).join(", ") || "none";
}

/** What happened in a run, to show that it tried what it should. */
export function describeRun({ journal, jobs, commands, chaos, user, clones }: Evidence): string[] {
  const events = (...types: string[]) => tally(journal.map(({ type }) => type).filter((type) => types.includes(type)));
  const strikes = chaos.map(({ strike }) => strike.split(" "));
  const seconds = ((journal.at(-1)?.at ?? 0) - (journal[0]?.at ?? 0)) / 1000;
  return [
    `Run       ${Math.round(seconds)} s, ${clones.length} clone(s), ${commands.length} commands, ${journal.length} events`,
    `Tasks     ${tally(jobs.map(({ end }) => end))}`,
    `Claims    ${events("claim.waiting", "claim.refused", "claim.widened", "claim.lapsed", "claim.retaken")}`,
    `Verdicts  ${tally(journal.filter(({ type }) => type === "task.returned").map(({ data }) => data.kind))}`,
    `Answers   ${tally(commands.map(({ reply }) => reply?.error?.code ?? reply?.outcome ?? "none"))}`,
    `Strikes   ${tally(strikes.map(([strike]) => strike as string))}`,
    `Aimed at  ${tally(strikes.flatMap(([, moment]) => moment ?? []))}`,
    `Users     ${tally(user.map(({ did }) => did))}`,
  ];
}

const mostShown = 8;

export function describeFindings(findings: (Finding & { promise: string })[]): string[] {
  return findings.flatMap(({ promise, cases, looked, broken }, index) => [
    `${index + 1}. ${promise.padEnd(31)} ${broken.length > 0 ? `BROKEN ${broken.length} times` : cases > 0 ? "held" : "NOT TRIED"}: ${looked}`,
    ...broken.slice(0, mostShown).map((line) => `     ${line}`),
  ]);
}
