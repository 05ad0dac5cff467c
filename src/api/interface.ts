import type {
  AgentFailed,
  Answer,
  CardList,
  CardSummary,
  Collection,
  Diagnosis,
  Diff,
  JournalEntry,
  Logs,
  Outcome,
  PathHolders,
  PlanDraft,
  PlanPreview,
  PlanResult,
  Progress,
  Provenance,
  Several,
  Status,
  Success,
  TaskDetail,
  TaskOutcome,
  TaskSummary,
} from "../model/outcome.js";
import type {
  AcceptCardRequest,
  AllowRequest,
  AnswerRequest,
  AskRequest,
  CardsRequest,
  CheckRequest,
  ClaimRequest,
  ClearCardRequest,
  DiffRequest,
  DoctorRequest,
  DraftPlanRequest,
  GcRequest,
  InitRequest,
  LandRequest,
  LogRequest,
  LogsRequest,
  NarrowRequest,
  OneCard,
  OneTask,
  PlanRequest,
  ProposeRequest,
  ResolveRequest,
  ResumeRequest,
  RetargetRequest,
  RetryCardRequest,
  RunRequest,
  StartRequest,
  StatusRequest,
  StopRequest,
  TellRequest,
  WaitRequest,
  WhoRequest,
  WhyRequest,
  WidenRequest,
  WorkerRequest,
} from "../model/requests.js";

export interface AmbitOptions {
  /** A folder in the repository, or in a task's workspace. The default is the current directory. */
  cwd?: string;
}

export interface CallOptions {
  /** Aborting the signal acts like Ctrl-C: agents and checks are stopped, and the work is kept. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

type Call<Request, Result> = (request: Request, options?: CallOptions) => Promise<Result>;
type OptionalCall<Request, Result> = (request?: Request, options?: CallOptions) => Promise<Result>;

/**
 * Each method does the same as the command of that name, and returns what the command prints with `--json`.
 * An expected refusal, such as `not-granted`, is a result. Bad input throws an `AmbitError`.
 */
export interface Ambit {
  run: Call<RunRequest, TaskOutcome>;
  /** Records a task that runs in the background, and returns `started` at once. */
  start: Call<StartRequest, TaskOutcome>;
  /** Returns when the tasks have ended or need a person. One task gives its own outcome, and several give `results`. */
  wait: OptionalCall<WaitRequest, Outcome>;
  /** With `dryRun`, the result has `steps` in place of `results`. */
  plan: Call<PlanRequest, PlanResult | PlanPreview>;
  /** Has a built-in agent split a goal into a plan file, and starts no task. */
  draftPlan: Call<DraftPlanRequest, PlanDraft | AgentFailed>;
  claim: Call<ClaimRequest, TaskOutcome>;
  widen: Call<WidenRequest, TaskOutcome>;
  narrow: Call<NarrowRequest, Success>;
  retarget: Call<RetargetRequest, TaskOutcome>;
  /** Brings the newer work of the target and of the task's parents into its workspace. */
  sync: OptionalCall<OneTask, TaskOutcome>;
  renew: OptionalCall<OneTask, TaskOutcome>;
  /** With `tasks`, several at once, as `stop` does. */
  release: Call<StopRequest, Outcome> & OptionalCall<OneTask, Success>;
  ask: Call<AskRequest, TaskOutcome>;
  check: OptionalCall<CheckRequest, TaskOutcome>;
  propose: OptionalCall<ProposeRequest, TaskOutcome>;
  land: OptionalCall<LandRequest, Outcome>;
  allow: Call<AllowRequest, TaskOutcome>;
  trim: Call<AnswerRequest, TaskOutcome>;
  resume: Call<ResumeRequest, TaskOutcome>;
  /**
   * For a person. Returns at once: `ok` if the agent is running or has a turn coming, and `started` if it gets a turn
   * for the message. For a landed task, `task` is the follow-up.
   */
  tell: Call<TellRequest, Success>;
  stop: Call<StopRequest, Outcome>;
  /** `children` are the tasks that were stacked on the task, landed or open. They are not undone. */
  undo: Call<OneTask, TaskOutcome & { children?: TaskSummary[] }>;
  status: OptionalCall<StatusRequest, Status>;
  /** `status --watch`. Each status that differs goes to `onProgress`. Resolves with the last when the signal aborts. */
  watch: OptionalCall<StatusRequest, Status>;
  /** Each entry also goes to `onProgress`. With `follow`, aborting the signal gives the entries so far. */
  logs: OptionalCall<LogsRequest, Logs>;
  show: OptionalCall<OneTask, TaskDetail>;
  diff: OptionalCall<DiffRequest, Diff>;
  log: OptionalCall<LogRequest, Answer<{ events: JournalEntry[] }>>;
  who: Call<WhoRequest, Answer<{ paths: PathHolders[] }>>;
  why: Call<WhyRequest, Provenance>;
  cards: OptionalCall<CardsRequest, CardList>;
  resolve: Call<ResolveRequest, TaskOutcome>;
  worker: OptionalCall<WorkerRequest, Several>;
  retryCard: Call<RetryCardRequest, Answer<{ card: CardSummary }>>;
  /** Allows Ambit to run the fork's commit that the card names. With `commit`, fails if the card names another. */
  clearCard: Call<ClearCardRequest, Answer<{ card: CardSummary }>>;
  acceptCard: Call<AcceptCardRequest, TaskOutcome>;
  closeCard: Call<OneCard, Answer<unknown>>;
  init: OptionalCall<InitRequest, Success>;
  doctor: OptionalCall<DoctorRequest, Diagnosis>;
  gc: OptionalCall<GcRequest, Collection>;
  close(): Promise<void>;
}
