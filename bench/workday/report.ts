import { methods } from "./agent.js";
import { type Figures, isVariant, medianOf, reviews, variants } from "./figures.js";
import { sum, taskCount, type Variant } from "./model.js";
import { labelOf } from "./result.js";
import { reasons } from "./waiting.js";

type Case = Figures["cases"][number];

const times = (value: number) => `${value.toFixed(2)}x`;
const percent = (value: number) => `${(100 * value).toFixed(1)}%`;
const whole = (value: number) => value.toFixed(0);
const reviewName = (review: number) => (review ? "review" : "no review");
const nameOf = ({ grain, mode, review }: Variant) => `${grain}, ${mode}, ${reviewName(review)}`;

function printTable(rows: string[][]): void {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows)
    console.log(row.map((cell, column) => cell[column ? "padStart" : "padEnd"](width(column))).join("  "));
  console.log();
}

/** A figure of each project, and their median. */
function rowOf(label: string, values: (number | undefined)[], format: (value: number) => string): string[] {
  const known = values.filter((value) => value !== undefined);
  return [label, ...values.map((value) => (value === undefined ? "-" : format(value))), format(medianOf(known))];
}

function printByProject({ projects, cases, medians }: Figures): void {
  const heading = (title: string) => [title, ...projects.map(({ project }) => project), "median"];
  const caseRows = (chosen: Variant[], pick: (it: Case) => number, format: (value: number) => string) =>
    chosen.map((variant) => {
      const found = projects.map(({ project }) => cases.find((it) => it.project === project && isVariant(it, variant)));
      return rowOf(
        nameOf(variant),
        found.map((it) => it && pick(it)),
        format,
      );
    });
  const unclaimed = (review: number, figure: "limit" | "limitInOrder" | "bareConflicts") =>
    projects.map((project) => project.unclaimed.find((it) => it.review === review)?.[figure]);

  printTable([
    heading("Speed-up over one agent"),
    ...reviews.flatMap((review) => [
      ...caseRows(
        medians.filter((it) => it.review === review),
        (it) => it.speedUp,
        times,
      ),
      rowOf(`no claims, patches in order, ${reviewName(review)}`, unclaimed(review, "limitInOrder"), times),
      rowOf(`no claims, no conflict, ${reviewName(review)}`, unclaimed(review, "limit"), times),
    ]),
  ]);
  printTable([
    heading(`Of ${taskCount} tasks`),
    rowOf(
      "need an earlier patch",
      projects.map((it) => it.tasksWithNeeds),
      whole,
    ),
    ...reviews.map((it) =>
      rowOf(`conflict in bare worktrees, ${reviewName(it)}`, unclaimed(it, "bareConflicts"), whole),
    ),
  ]);
  printTable([heading("Ambit's own share of the day"), ...caseRows(medians, (it) => it.ownShare, percent)]);
  printTable([heading("CPU seconds"), ...caseRows(medians, (it) => it.cpuSeconds, whole)]);
}

function printWaiting({ cases }: Figures): void {
  const groups = variants.map((variant) => cases.filter((it) => isVariant(it, variant)));
  printTable([
    ["Minutes that the mean task waited for", ...reasons],
    ...groups.flatMap((group) => {
      const means = reasons.map(
        (reason) => sum(group.map((it) => it.waiting.minutes[reason])) / group.length / taskCount,
      );
      return group[0] ? [[nameOf(group[0]), ...means.map((mean) => mean.toFixed(1))]] : [];
    }),
  ]);
  console.log("The paths that were waited for most, with the minutes of all tasks");
  for (const it of groups.flat().filter(({ waiting }) => waiting.paths.length > 0)) {
    const paths = it.waiting.paths.slice(0, 3).map(({ path, minutes }) => `${path} ${whole(minutes)}`);
    console.log(`  ${labelOf(it)}: ${paths.join(", ")}`);
  }
  console.log();
}

function printEndResults({ cases }: Figures): void {
  const total = (pick: (it: Case) => number) => sum(cases.map(pick));
  const scales = [...new Set(cases.map(({ scale }) => scale))].join(" or ");
  console.log(`${cases.length} cases, at ${scales} s for a minute.`);
  console.log(`${total((it) => it.landed)} tasks landed, as ${total((it) => it.commits)} commits.`);
  console.log(`Turns: ${methods.map((method) => `${total((it) => it.turns[method])} ${method}`).join(", ")}.`);
  console.log(`${total((it) => Number(it.differs.length === 0))} cases ended with the tree of the real last commit.`);
  for (const it of cases.filter(({ differs }) => differs.length > 0))
    console.log(`  ${labelOf(it)} differs in ${it.differs.join(", ")}`);
  console.log();
}

export function printReport(figures: Figures): void {
  if (figures.cases.length === 0) return;
  printByProject(figures);
  printWaiting(figures);
  printEndResults(figures);
  for (const { goal, speedUp, isMet, ...variant } of figures.goals) {
    const verdict = speedUp === undefined ? "not measured" : `${times(speedUp)}, ${isMet ? "met" : "MISSED"}`;
    console.log(`${nameOf(variant)}, at least ${goal.toFixed(1)}x: ${verdict}`);
  }
}
