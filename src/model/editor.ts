// The types that the conflict editor receives and sends. Importing this file loads no schema.

export type * from "./schemas/editor.js";
