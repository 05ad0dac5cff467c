import { expect } from "vitest";

/** Runs a task for each package, with a claim on its keys alone. All have made their change before the first lands. */
export async function addTogether(repo, names, { claim, add, lockfile }) {
  const runs = names.map((name) =>
    repo.run(
      `Add ${name}`,
      claim(name).flatMap((it) => ["-w", it]),
      `${add(name)}; touch "$CUES/${name}"; await-cue go-${names[0]}`,
    ),
  );
  // A task that is refused or fails gives no cue.
  await Promise.all(names.map((name, index) => Promise.race([repo.awaitCue(name), runs[index].done])));
  repo.cue(`go-${names[0]}`);
  const results = await Promise.all(runs.map(({ done }) => done));
  expect(results.map(({ outcome, stdout, stderr }) => (outcome === "landed" ? outcome : stdout + stderr))).toEqual(
    names.map(() => "landed"),
  );
  expect(results.flatMap(({ merged }) => merged)).toContainEqual({ path: lockfile, rule: "lockfile" });
}
