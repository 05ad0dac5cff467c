import type { Caller } from "./caller.js";
import type { Output } from "./output.js";
import type { Repo } from "./repo.js";
import type { Settings } from "./settings.js";

interface Parts {
  repo: Repo;
  settings: Settings;
  caller: Caller;
  output: Output;
  /** Aborts when the work must stop, as on Ctrl-C. */
  signal: AbortSignal;
}

/**
 * What a function works with. One that needs a single part takes that part itself. One that needs several names them,
 * as in `Context<"repo" | "settings">`, and the compiler keeps it from using any other.
 */
export type Context<Used extends keyof Parts = keyof Parts> = Pick<Parts, Used>;
