import type {
  Answer,
  CardSummary,
  Collection,
  Diagnosis,
  Diff,
  JournalEntry,
  Outcome,
  PathHolders,
  PlanPreview,
  PlanResult,
  Progress,
  Provenance,
  Several,
  Status,
  Success,
  TaskDetail,
  TaskOutcome,
} from "../model/outcome.js";
import type {
  ClaimRequest,
  OneTask,
  PlanRequest,
  ResolveRequest,
  ResumeRequest,
  RunRequest,
  WidenRequest,
  WorkerRequest,
} from "../model/requests.js";

export interface AmbitOptions {
  /** A folder in the repository, or in a task's workspace. The default is the process's own. */
  cwd?: string;
}

export interface CallOptions {
  /** Aborting it acts like Ctrl-C: agents and checks end, and the work is kept. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

type Call<Request, Result> = (request: Request, options?: CallOptions) => Promise<Result>;
type OptionalCall<Request, Result> = (request?: Request, options?: CallOptions) => Promise<Result>;
type Nothing = Record<string, never>;

/**
 * Each method does what the command of its name does, and gives what that prints with `--json`.
 * An expected "no" is a result. Bad input throws an `AmbitError`.
 */
export interface Ambit {
  run: Call<RunRequest, TaskOutcome>;
  /** With `dryRun`, the result has `steps` in place of `results`. */
  plan: Call<PlanRequest, PlanResult | PlanPreview>;
  claim: Call<ClaimRequest, TaskOutcome>;
  widen: Call<WidenRequest, TaskOutcome>;
  /** `patterns` are what to give up. */
  narrow: Call<OneTask & { patterns: string[] }, Success>;
  renew: OptionalCall<OneTask, TaskOutcome>;
  release: OptionalCall<OneTask, Success>;
  ask: Call<OneTask & { question: string }, TaskOutcome>;
  check: OptionalCall<OneTask & { command?: string[] }, TaskOutcome>;
  propose: OptionalCall<OneTask, TaskOutcome>;
  land: OptionalCall<{ tasks?: string[] }, Outcome>;
  allow: Call<OneTask, TaskOutcome>;
  trim: Call<OneTask, TaskOutcome>;
  resume: Call<ResumeRequest, TaskOutcome>;
  stop: Call<{ tasks: string[] }, Outcome>;
  undo: Call<OneTask, TaskOutcome>;
  status: OptionalCall<{ all?: boolean }, Status>;
  show: OptionalCall<OneTask, TaskDetail>;
  diff: OptionalCall<OneTask, Diff>;
  log: OptionalCall<{ task?: string; limit?: number }, Answer<{ events: JournalEntry[] }>>;
  who: Call<{ paths: string[] }, Answer<{ paths: PathHolders[] }>>;
  why: Call<{ path: string; line?: number }, Provenance>;
  cards: OptionalCall<{ card?: string }, Answer<{ cards: CardSummary[]; workers: number }>>;
  resolve: Call<ResolveRequest, TaskOutcome>;
  worker: OptionalCall<WorkerRequest, Several>;
  retryCard: Call<{ card: string; hint?: string }, Answer<{ card: CardSummary }>>;
  /** Lets the commit of a fork that the card names be run. With `commit`, only if it is that one. */
  clearCard: Call<{ card: string; commit?: string }, Answer<{ card: CardSummary }>>;
  acceptCard: Call<{ card: string }, TaskOutcome>;
  closeCard: Call<{ card: string }, Answer<unknown>>;
  init: OptionalCall<{ agent?: string; remove?: boolean; workflow?: boolean }, Success>;
  doctor: OptionalCall<{ rebuild?: boolean }, Diagnosis>;
  gc: OptionalCall<Nothing, Collection>;
  close(): Promise<void>;
}
