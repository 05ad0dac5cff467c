import { expect, test } from "vitest";
import { parsePlan } from "../../../src/config/plan.js";

test("a name is found however its accents are encoded", () => {
  const tasks = [
    { name: "schéma".normalize("NFD"), intent: "First" },
    { intent: "Second", after: ["schéma".normalize("NFC")] },
  ];
  expect(parsePlan(JSON.stringify({ tasks }), "plan.json")[1].after).toEqual([0]);
});

test.each([
  ["[[tasks]]\nintent = “Work”", "straight quotes"],
  ['[[tasks]]\n\u00A0intent = "Work"', "no-break space"],
  ['```toml\n[[tasks]]\nintent = "Work"\n```', "backticks"],
])("text copied from a page is refused with its cause: %j", (source, cause) => {
  expect(() => parsePlan(source, "plan.toml")).toThrow(
    expect.objectContaining({ hints: [expect.stringContaining(cause)] }),
  );
});
