import { expect, test } from "vitest";
import { parsePlan } from "../../src/config/plan.js";

test("a name is found however its accents are encoded", () => {
  const tasks = [
    { name: "schéma".normalize("NFD"), intent: "First" },
    { intent: "Second", after: ["schéma".normalize("NFC")] },
  ];
  expect(parsePlan(JSON.stringify({ tasks }), "plan.json")[1].after).toEqual([0]);
});
