import type { HookDecision } from "../agents/hooks/reply.js";
import type { Answer, PullSummary } from "../model/outcome.js";
import type { Ambit, CallOptions } from "./interface.js";

type Call<Request, Result> = (request: Request, options?: CallOptions) => Promise<Result>;

/** With the calls of the hook and the server, which are no part of the library. */
export interface Guarded extends Ambit {
  guard(request: { agent: string; payload: unknown }): Promise<HookDecision>;
  pulls: Call<object, Answer<{ repo: string; pulls: PullSummary[] }>>;
  filePull: Call<{ repo?: string; number: number }, Answer<unknown>>;
  syncPulls: Call<object, Answer<{ cards: string[] }>>;
}
