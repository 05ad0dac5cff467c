// The types of the replies that the board's pages read. Importing this file loads no schema.

export type * from "./schemas/board.js";
export type * from "./schemas/review.js";
export type * from "./schemas/steering.js";
