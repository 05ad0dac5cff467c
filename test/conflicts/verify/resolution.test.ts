import { expect, test } from "vitest";
import { conflicted } from "../../support/conflicted.js";

const passed = { excused: [] };
const readme = (text: string) => ({ "README.md": `# App\n\nIt works.\n${text}` });
const caching = "\n## Caching\n\nAnswers are cached for ten minutes.\n";
const logging = "\n## Logging\n\nEvery request is written to the log file.\n";
const sections = () => conflicted(readme(""), readme(caching), readme(logging));

test("keeping one of two new README sections is dropped work, unless a reason is given", async () => {
  const merge = await sections();
  const { failed } = await merge.review(readme(caching), { reasons: [{ path: "other.md", why: "Unrelated." }] });
  expect(failed).toMatchObject({ check: "dropped-work", paths: ["README.md"] });
  expect(failed.problems[0]).toContain('the section "Logging", which the incoming side added');

  const excused = await merge.review(readme(caching), { reasons: [{ path: "./README.md", why: "No log is kept." }] });
  expect(excused.failed).toBeUndefined();
  expect(excused.excused[0]).toMatchObject({ path: "README.md", why: "No log is kept." });
  expect((await merge.review(readme(caching), { reasons: [{ path: "README.md", why: " " }] })).failed).toBeDefined();
});

test("a section that is reworded, wrapped otherwise or moved is no loss", async () => {
  const merge = await sections();
  for (const files of [
    readme(logging + caching),
    readme(`${caching}\n## Logs\n\nThe log file records each request.\n`),
    readme(`${caching}\nEvery request is\nwritten to the log file.\n`),
    { ...readme(caching), "docs/logging.md": logging },
  ]) {
    expect(await merge.review(files)).toEqual(passed);
  }
  expect((await merge.review(readme(`${caching}\nMerged by hand.\n`))).failed?.check).toBe("dropped-work");
});

test("a section is missed outside the hunks too", async () => {
  const merge = await conflicted(
    readme("\n## Notes\n\nSee:\nold\n"),
    readme("\n## Notes\n\nSee:\nours\n"),
    readme(`${logging}\n## Notes\n\nSee:\ntheirs\n`),
  );
  expect((await merge.review(readme("\n## Notes\n\nSee:\nours\ntheirs\n"))).failed?.problems).toEqual([
    expect.stringContaining('"Logging"'),
  ]);
});

const code = (limit: string, rest = "") => ({
  "a.js": `export const limits = [${limit}];\n\nfunction first() {\n  return 1;\n}\n${rest}`,
});
const parse = "\nfunction parse(text) {\n  return JSON.parse(text.trim());\n}\n";
const functions = () => conflicted(code("low"), code("low, middle"), code("low, high", parse));

test("the other side's version of a line is no rewording, however it is formatted", async () => {
  const merge = await functions();
  expect(await merge.review(code("low, middle, high", parse))).toEqual(passed);
  for (const kept of ["low, middle", "\n  low,\n  middle,\n", "low"]) {
    expect((await merge.review(code(kept, parse))).failed?.problems.at(-1)).toContain("incoming side added in hunk 1");
  }
});

test("an added declaration may be renamed or moved, but not dropped", async () => {
  const merge = await functions();
  const both = "low, middle, high";
  expect(await merge.review(code(both, parse.replace("parse", "decode")))).toEqual(passed);
  expect(await merge.review({ ...code(both), "b.js": parse })).toEqual(passed);
  for (const rest of ["", "\nparse(input);\n", "\nfunction broken( {\n"]) {
    expect((await merge.review(code(both, rest))).failed?.problems).toEqual([
      expect.stringContaining("the declaration parse"),
    ]);
  }
});

test("markers come first, then duplicates, which are sought in every edited file", async () => {
  const merge = await functions();
  expect((await merge.review({ "b.js": parse + parse })).failed).toMatchObject({ check: "markers", paths: ["a.js"] });
  expect((await merge.review({ ...code("low"), "b.js": parse + parse })).failed).toEqual({
    check: "duplicates",
    paths: ["b.js"],
    problems: ["b.js now has parse twice, which neither side had."],
  });
});

test("a deleted file needs a decision, and takes the other side's edit with it", async () => {
  const edited = "port = 80\ntimeout = 30\n";
  const merge = await conflicted({ "a.cfg": "port = 80\n", keep: "" }, { "a.cfg": edited }, { "a.cfg": null });
  expect((await merge.review({})).failed?.check).toBe("markers");
  expect(await merge.review({}, { decided: ["a.cfg"] })).toEqual(passed);
  expect((await merge.review({ "a.cfg": null })).failed?.problems[0]).toContain('deleted file ("timeout = 30")');
  expect(await merge.review({ "a.cfg": null, "b.cfg": edited })).toEqual(passed);
});

test("a side's work is missed in a file that did not conflict", async () => {
  const merge = await conflicted(readme(""), readme(caching), { ...readme(logging), "log.cfg": "level = debug\n" });
  const { failed } = await merge.review({ ...readme(caching + logging), "log.cfg": null });
  expect(failed).toMatchObject({ check: "dropped-work", paths: ["log.cfg"] });
});

test("keeping the side that holds all that the other added loses nothing", async () => {
  const merge = await conflicted(readme(""), readme(caching), readme(caching + logging));
  expect(await merge.review(readme(caching + logging))).toEqual(passed);
});
