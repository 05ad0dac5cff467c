import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { XMLParser } from "fast-xml-parser";

/** Ids can repeat: runners allow two tests with the same name, and several failures in one test. */
export interface TestReport {
  passed: string[];
  failed: { id: string; message: string }[];
  /** It counts more tests than it lists. */
  isPartial?: boolean;
}

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

/** Returns undefined unless `xml` is a complete JUnit report with a test case. `root` is the worktree of the run. */
export function parseReport(xml: string, root: string): TestReport | undefined {
  const suites = parseXml(xml).filter(isSuite);
  const base = root.replace(/\/+$/, "");
  const relative = (text: string) =>
    base
      ? text
          .replaceAll(`${pathToFileURL(base).href}/`, "")
          .replaceAll(`${base}/`, "")
          .replaceAll(base, ".")
      : text;
  const report: TestReport = { passed: [], failed: [] };
  let cases = 0;

  const idOf = (parts: (string | undefined)[]) =>
    [...new Set(parts.map((part) => relative(part ?? "").trim()))].filter(Boolean).join(" > ");
  const fail = (id: string, problem: Element) => report.failed.push({ id, message: relative(messageOf(problem)) });

  /** Returns how many failures the suite lists. */
  const visit = (suite: Element, outer: string[]): number => {
    const path = suite.tag === "testsuite" ? [...outer, suite.attributes.name ?? ""] : outer;
    const casesBefore = cases;
    let listed = 0;
    for (const child of suite.children) {
      if (isSuite(child)) listed += visit(child, path);
      if (isProblem(child)) {
        listed++;
        fail(idOf([...path, "(suite)"]), child);
      }
      if (child.tag !== "testcase") continue;
      cases++;
      const { file, classname, name } = child.attributes;
      const id = [idOf([...path, file, classname]), idOf([name])].filter(Boolean).join(" > ");
      const problems = child.children.filter(isProblem);
      const skipped = child.children.find(({ tag }) => tag === "skipped");
      listed += problems.length;
      // Node reports the failure of a to-do test, although it does not fail the run.
      if (skipped?.attributes.type === "todo") continue;
      for (const problem of problems) fail(id, problem);
      if (problems.length === 0 && !skipped) report.passed.push(id);
    }
    // pytest counts subtests, and does not list them.
    const listsAll = suite.tag === "testsuite" && suite.attributes.name !== "pytest";
    if (listsAll && Number(suite.attributes.tests) > cases - casesBefore + childSuites(suite)) report.isPartial = true;
    const counted = (Number(suite.attributes.failures) || 0) + (Number(suite.attributes.errors) || 0);
    if (counted <= listed) return listed;
    // The count is part of the id, so that a higher count than on the target is a new failure.
    report.failed.push({
      id: idOf([...path, `(${counted - listed} unlisted)`]),
      message: `The report counts ${counted} failures here and describes ${listed}.`,
    });
    return counted;
  };
  for (const suite of suites) visit(suite, []);
  return cases > 0 ? report : undefined;
}

/** The failures that the baseline does not excuse. Each failure in the baseline excuses one in `report`. */
export function newFailures(report: TestReport, baseline: TestReport): TestReport["failed"] {
  // Among failures with the same id, pair those with the same message first, so that the new one is shown.
  const changed = without(report.failed, baseline.failed, idAndMessage);
  const unpaired = without(baseline.failed, report.failed, idAndMessage);
  return without(changed, unpaired, ({ id }) => id);
}

/** Tests that passed in the baseline and have no result now, as when a run stops early. */
export function lostTests(report: TestReport, baseline: TestReport): string[] {
  const ran = ({ passed, failed }: TestReport) => [...passed, ...failed.map(({ id }) => id)];
  const passedBefore = new Set(baseline.passed);
  return without(ran(baseline), ran(report), (id) => id).filter((id) => passedBefore.has(id));
}

function idAndMessage({ id, message }: TestReport["failed"][number]): string {
  return `${id}\0${message}`;
}

/** Multiset difference. */
function without<T>(items: T[], taken: T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of taken.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

function isSuite({ tag }: Element): boolean {
  return tag === "testsuite" || tag === "testsuites";
}

/** Node counts a nested suite as one of its parent's tests, even an empty one. */
function childSuites({ children }: Element): number {
  return children.filter(isSuite).length;
}

function isProblem({ tag }: Element): boolean {
  return tag === "failure" || tag === "error";
}

function messageOf({ attributes, text }: Element): string {
  const summary = attributes.message?.trim() ?? "";
  const detail = text.trim();
  const message = detail.includes(summary.split("\n")[0] ?? "") ? detail : `${summary}\n${detail}`;
  return stripVTControlCharacters(message).trim();
}

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  trimValues: false,
  // Decodes numeric character references, which Mocha writes for every quote and bracket.
  htmlEntities: true,
});

function parseXml(xml: string): Element[] {
  try {
    // `true` validates the XML first. Without it, the parser would accept a truncated file.
    return toElements(parser.parse(xml.trimStart(), true));
  } catch {
    return [];
  }
}

/** The parser returns `{ [tag]: children, ":@": attributes }` for an element and `{ "#text": text }` for text. */
function toElements(nodes: Record<string, unknown>[]): Element[] {
  return nodes.flatMap(({ ":@": attributes = {}, ...rest }) =>
    Object.entries(rest).flatMap(([tag, content]) =>
      Array.isArray(content)
        ? {
            tag,
            attributes: attributes as Element["attributes"],
            children: toElements(content),
            text: content.map((node) => node["#text"] ?? "").join(""),
          }
        : [],
    ),
  );
}
