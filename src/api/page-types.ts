// The only module of src/ that the pages in web/ may import.

export type { ErrorCode } from "../base/error-codes.js";
export type * from "../model/board.js";
export type * from "../model/editor.js";
export type * from "../model/outcome.js";
export type { Input, Reply, Route } from "./routes.js";
