import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const manifest = (dependencies, name = "shop") => `${JSON.stringify({ name, dependencies }, null, 2)}\n`;
const workflow = "jobs:\n  lint:\n    run: lint\n\n  unit-tests:\n    run: test\n";
const shop = () =>
  scratchRepo({ "ambit.toml": 'setup = ""\n', "package.json": manifest({ express: "4" }), "ci.yml": workflow });

test("two tasks each add a key to one JSON map at the same time, and both land", async () => {
  const repo = shop();
  const add = (key) =>
    repo.claim(key, ["-w", `package.json#dependencies.${key}`], {
      "package.json": manifest({ express: "4", [key]: "1" }),
    });
  const [types, zod] = [await add("@types/node"), await add("zod")];
  expect(types.scope).toEqual([{ pattern: "package.json", mode: "write", symbols: ["dependencies.@types_node"] }]);
  expect((await repo.ambit("claim", "All", "-w", "package.json#dependencies")).blockers).toHaveLength(2);
  expect((await repo.ambit("land", types.id, zod.id)).code).toBe(0);
  expect(JSON.parse(repo.read("package.json")).dependencies).toEqual({ express: "4", "@types/node": "1", zod: "1" });
});

test("a change to another YAML key is undeclared, and a trim lands only the claimed one", async () => {
  const repo = shop();
  const mine = workflow.replace("run: test", "run: test --all");
  const { id } = await repo.claim("All", ["-w", "ci.yml#jobs.unit-tests"], {
    "ci.yml": mine.replace("run: lint", "run: true"),
  });
  const [{ symbols }] = (await repo.ambit("who", "ci.yml")).paths;
  expect(symbols.filter(({ holders }) => holders.length === 0).map(({ name }) => name)).toEqual([
    "jobs.lint",
    "jobs.lint.run",
  ]);
  expect(await repo.ambit("land", id)).toMatchObject({ code: 11, undeclared: ["ci.yml#jobs.lint.run"] });
  expect((await repo.ambit("trim", id)).code).toBe(0);
  await repo.ambit("land", id);
  expect(repo.read("ci.yml")).toBe(mine);
});

test("a stacked task has a parent only if that changed one of its keys", async () => {
  const repo = shop();
  const { id } = await repo.claim("Lint", ["-w", "ci.yml"], { "ci.yml": workflow.replace("run: lint", "run: fix") });
  await repo.ambit("propose", id);
  const parentsOn = async (key) => (await repo.claim(key, ["-w", `ci.yml#jobs.${key}`, "--stack"])).parents;
  expect([await parentsOn("unit-tests"), await parentsOn("lint")]).toEqual([[], [id]]);
});

test("a lockfile has no keys, and a key has no wildcard", async () => {
  const repo = shop();
  const { task } = await repo.ambit("claim", "Lock", "-w", "package-lock.json#name");
  expect(task.scope).toEqual([{ pattern: "package-lock.json", mode: "write" }]);
  expect((await repo.ambit("claim", "Any", "-w", "ci.yml#jobs.*")).error.code).toBe("bad-pattern");
});
