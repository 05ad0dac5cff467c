// The types of the library's results and of the CLI's `--json`. Importing this file loads no schema.

export type * from "./schemas/card.js";
export type * from "./schemas/outcomes.js";
export type * from "./schemas/plan.js";
export type * from "./schemas/queries.js";
export type * from "./schemas/task.js";
