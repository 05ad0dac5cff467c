import { expect, test } from "vitest";
import { stateIn } from "../../src/model/task-state.js";

const [proposal, verdict] = [{ commit: "c" }, { kind: "withdrawn" }];

test("a phase keeps only the fields that it has", () => {
  const fields = { proposal, verdict, heldBy: "K-1", question: "Which?" };
  expect(stateIn("held", fields)).toEqual({ phase: "held", ...fields });
  expect(stateIn("proposed", fields)).toEqual({ phase: "proposed", proposal, verdict });
  expect(stateIn("landing", fields)).toEqual({ phase: "landing", proposal });
  expect(stateIn("waiting", fields)).toEqual({ phase: "waiting" });
});

test("a phase cannot be entered without a field that it needs", () => {
  expect(() => stateIn("landing", {})).toThrow("cannot be landing with no proposal");
  expect(() => stateIn("held", { proposal })).toThrow("cannot be held with no heldBy");
});
