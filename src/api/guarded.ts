import type { HookDecision } from "../agents/hook-reply.js";
import type { Ambit } from "./interface.js";

/** With the hook's own call, which is no part of the library. */
export type Guarded = Ambit & { guard(request: { agent: string; payload: unknown }): Promise<HookDecision> };
