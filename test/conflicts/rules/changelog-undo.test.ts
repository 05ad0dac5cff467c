import { expect, test } from "vitest";
import { withoutEntries } from "../../../src/conflicts/rules/changelog-undo.js";

const OLD = "## 1.0.0\n\n- Old\n";

// biome-ignore format: one case reads best on one line
test.each([
  ["beside another", "- Z\n", "- A\n- Z\n", "- B\n- A\n- C\n- Z\n", "- B\n- C\n- Z\n"],
  ["with its details", "- Z\n  - x\n", "- A\n  - x\n  more\n- Z\n  - x\n", "- A\n  - x\n  more\n- B\n- Z\n  - x\n", "- B\n- Z\n  - x\n"],
  ["from a loose list", "- Z\n", "- Z\n\n- A\n", "- Z\n\n- A\n\n- B\n", "- Z\n\n- B\n"],
  ["with a heading that is left empty", OLD, `## Next\n\n### Added\n\n- A\n\n${OLD}`, `## Next\n\n### Added\n\n- A\n\n### Fixed\n\n- B\n\n${OLD}`, `## Next\n\n### Fixed\n\n- B\n\n${OLD}`],
  ["with an underlined heading", "", "Added\n-----\n\n* A\n", "Fixed\n-----\n\n* B\n\nAdded\n-----\n\n* A\n", "Fixed\n-----\n\n* B\n"],
  ["and not an older one with the same words", `## Next\n\n${OLD}`, `## Next\n\n- Old\n\n${OLD}`, `## Next\n\n- B\n- Old\n\n${OLD}`, `## Next\n\n- B\n\n${OLD}`],
  ["only once", "- Z\n", "- A\n- Z\n", "\n", "\n"],
  ["and keeps the line endings", "- Z\r\n", "- A\r\n- Z\r\n", "- A\r\n- B\r\n- Z", "- B\r\n- Z"],
])("an entry is taken out %s", (_, before, after, now, expected) => {
  expect(withoutEntries(before, after, now)).toBe(expected);
});

test.each([
  ["has been reworded", "", "- A\n", "- A, better\n- B\n"],
  ["has gained details", "", "- A\n", "- A\n  - B\n"],
  ["replaced another", "- Z\n", "- A\n", "- A\n- B\n"],
])("an entry that %s is left to the merge", (_, before, after, now) => {
  expect(withoutEntries(before, after, now)).toBeUndefined();
});
