import { Random } from "./random.js";

/** How a job's agent behaves (see agent.sh), or how its person behaves, with the weight of each. */
const ordinary = {
  plain: 30,
  commits: 6,
  slow: 4,
  "by-hand": 8,
  forces: 2,
  strays: 4,
  "strays-allowed": 4,
  "allows-itself": 2,
  widens: 4,
  "widens-late": 2,
  "lands-itself": 2,
  "breaks-once": 3,
  breaks: 2,
  clashes: 3,
  fails: 3,
  "fails-once": 3,
  "kills-supervisor": 1,
  // It takes seven jobs, so it runs only when it is asked for.
  "holds-up": 0,
};

/** Each of these is the only test of some rule. So a run begins with one of each, and none gives up a path. */
const essential = {
  symbol: 8,
  "symbol-strays": 2,
  renames: 2,
  undone: 3,
  planned: 2,
  "planned-detached": 2,
  "comes-first": 1,
  "loses-supervisor": 1,
  reviewed: 2,
  "reviewed-edited": 1,
  "reviewed-reproposed": 1,
  // Each is a parent, and brings a child (see family.ts).
  "reviewed-noted": 1,
  "reviewed-released": 1,
  "reviewed-broken": 1,
  "strays-again": 1,
  "breaks-unwatched": 1,
  // The habits of habits.sh.
  merges: 3,
  "merges-draft": 1,
  rebases: 3,
  resets: 1,
  squashes: 1,
  amends: 1,
  branches: 1,
  experiments: 1,
  "walks-away": 1,
  stashes: 2,
  "pops-nothing": 1,
  "takes-target": 1,
  "takes-branch": 1,
};

const weights = { ...ordinary, ...essential };

export type Behavior = keyof typeof weights;

export const behaviors = Object.keys(weights) as Behavior[];

/** One task, generated from the seed. */
export interface Job {
  name: string;
  manner: Behavior | "follows-rename" | "reviewed-child" | "passes-last";
  /** The flags of its scope. */
  scope: string[];
  /** What its agent writes: paths, or `path#symbol`. */
  paths: string[];
  anchor: number;
  extra: string;
  /** What its person does when it is refused. */
  onRefusal: "wait" | "stack" | "split" | "escalate" | "hand-over";
  /** The jobs of one plan have the same name here. The first of them comes after the last. */
  plan?: string;
  /** It begins with `start` or `plan --detach`, and its person follows it with `wait`. */
  isBackground?: boolean;
  /** The job that it comes after. */
  after?: string;
  /** It asks with `--stack`. A job that begins with `start` stacks in any case. */
  stacks?: boolean;
  /** Its person asks only once that job's task is proposed. */
  parent?: string;
  /** Its person lands it only once that job's task is cleared to land. */
  child?: string;
  /** Its person asks only once that job has asked. */
  asksAfter?: string;
}

export const anchors = 4;
const filesPerArea = 4;
const jobsPerPlan = 3;
/** Of the jobs that may run in either place, this share runs in the background. */
const backgroundShare = 0.4;
/** The essential jobs and those that they bring are fewer than this. */
const openingJobs = 40;
/** Of the later jobs in the foreground, this share asks with `--stack`. */
const stackShare = 0.5;
const foregroundOnly: Job["manner"][] = ["by-hand", "kills-supervisor", "planned"];

/** The folder of the files that only users edit. */
export const usersFolder = "src/users";
export const stashedFile = `${usersFolder}/stashed.txt`;

export function filesOf(areas: number): string[] {
  return Array.from(
    { length: areas * filesPerArea },
    (_, index) => `src/a${Math.floor(index / filesPerArea)}/f${index % filesPerArea}.txt`,
  );
}

/** Each has one function for each anchor. They are few, so that tasks often hold symbols of the same file. */
export function codeFilesOf(areas: number): string[] {
  return Array.from({ length: Math.ceil(areas / 12) }, (_, area) => `src/a${area}/code.js`);
}

function scopeOf(random: Random, name: string, areas: number): Pick<Job, "scope" | "paths"> {
  const files = filesOf(areas);
  const [file, other] = [random.pick(files), random.pick(files)];
  const [, area, fileName] = file.split("/");
  // Only a few files are shared, so that tasks often change the same one.
  const shared = random.pick(files.slice(0, 3));
  const shapes = {
    file: { scope: ["-w", file], paths: [file] },
    two: { scope: ["-w", file, "-w", other], paths: [...new Set([file, other])] },
    folder: { scope: ["-w", `src/${area}`], paths: [file, `src/${area}/${name}.txt`] },
    glob: { scope: ["-w", `src/${area}/f*.txt`], paths: [file] },
    across: { scope: ["-w", `src/a1?/${fileName}`, "-w", file], paths: [file] },
    shared: { scope: ["-s", shared], paths: [shared] },
    reads: { scope: ["-w", file, ...(other === file ? [] : ["-r", other])], paths: [file] },
  };
  return shapes[random.weighted({ file: 30, two: 15, folder: 12, glob: 8, across: 2, shared: 20, reads: 13 })];
}

/** The two have a file of their own, so that no other job can keep the child from stacking on the parent. */
function withChild(job: Job, other: Job): Job[] {
  const path = `src/stacks/${job.name}.txt`;
  const common = { scope: ["-w", path], paths: [path], onRefusal: "wait" as const };
  const isNoted = job.manner === "reviewed-noted";
  const manner = isNoted ? "reviewed-child" : (["plain", "by-hand", "commits", "rebases"] as const)[other.anchor % 4];
  const child: Job = {
    ...other,
    ...common,
    manner: manner ?? "plain",
    // Lines at one anchor conflict when the parent's are taken away.
    anchor: job.manner === "reviewed-broken" ? job.anchor : (job.anchor + 2) % anchors,
    // In the background, it could take the only job, and the parent's turn would wait for that.
    isBackground: other.isBackground && !isNoted && manner !== "by-hand",
    stacks: true,
    parent: job.name,
    after: job.anchor % 2 === 0 ? job.name : undefined,
  };
  return [{ ...job, ...common, child: child.name }, child];
}

/** One job holds a file. The next waits for that and a second file, which five later jobs ask for with `--stack`. */
function withCrowd(job: Job, another: (offset: number) => Job): Job[] {
  const [held, free] = [`src/stacks/${job.name}.txt`, `src/stacks/${job.name}-free.txt`];
  const writing = (offset: number, paths: string[], more: Partial<Job>): Job => ({
    ...another(offset),
    ...{ manner: "plain", scope: paths.flatMap((path) => ["-w", path]), paths, after: undefined },
    ...{ isBackground: offset < 2, stacks: true, asksAfter: offset > 0 ? another(offset - 1).name : undefined },
    ...more,
  });
  return [
    writing(0, [held], { manner: "holds-up" }),
    writing(1, [held, free], {}),
    ...[2, 3, 4, 5].map((offset) => writing(offset, [free], {})),
    writing(6, [free], { manner: "passes-last", extra: job.name }),
  ];
}

/** Fits a job to its behavior. Some behaviors bring further jobs, which `another` makes. */
function fitted(job: Job, code: string, another: (offset: number) => Job): Job[] {
  const { name, scope, anchor } = job;
  const symbol = (offset: number) => `${code}#s${(anchor + offset) % anchors}`;
  switch (job.manner) {
    case "forces": {
      const folder = job.paths[0]?.replace(/\/[^/]*$/, "");
      return [{ ...job, scope: ["-w", `${folder}/*.cfg`], paths: [`${folder}/${name}.cfg`] }];
    }
    case "symbol":
    case "symbol-strays":
      return [{ ...job, scope: ["-w", symbol(0)], paths: [symbol(0)], extra: symbol(1) }];
    case "renames": {
      const [from, to] = [`src/moves/${name}.txt`, `src/moves/${name}.txt.moved`];
      return [
        { ...job, scope: ["-s", from, "-w", to], paths: [to], anchor: 0, extra: from },
        { ...another(1), manner: "follows-rename", scope: ["-s", from], paths: [from], anchor: 2 },
      ];
    }
    case "planned":
    case "planned-detached":
      return Array.from({ length: jobsPerPlan }, (_, offset) => ({
        ...another(offset),
        plan: `plan-of-${name}`,
        isBackground: job.manner === "planned-detached",
        // Against the order of the file, in which they would start anyway.
        after: offset === 0 ? another(jobsPerPlan - 1).name : undefined,
      }));
    case "comes-first":
      return [job, { ...another(1), manner: "plain", isBackground: true, after: name }];
    case "loses-supervisor":
      return [{ ...job, isBackground: true }];
    case "reviewed-edited":
    case "reviewed-reproposed":
      return [{ ...job, scope: [...scope, "-w", `src/late/${name}.txt`], extra: `src/late/${name}.txt` }];
    case "reviewed-noted":
    case "reviewed-released":
    case "reviewed-broken":
      return withChild(job, another(1));
    case "holds-up":
      return withCrowd(job, another);
    case "strays-again":
      return [{ ...job, extra: `src/late/${name}.txt` }];
    // Their claims cover the user's files, so that no scope check would stop the user's lines from landing.
    case "pops-nothing":
    case "merges-draft":
      return [{ ...job, scope: [...scope, "-s", usersFolder] }];
    default:
      return [job];
  }
}

/** At least `count` jobs, since the last may bring further ones. With `only`, they take turns at those behaviors. */
export function planJobs(seed: number, count: number, areas: number, only?: Behavior[]): Job[] {
  const order = new Random(seed, "order");
  const opening = (Object.keys(essential) as Behavior[])
    .map((manner) => ({ manner, place: order.next() }))
    .sort((a, b) => a.place - b.place);
  const jobAt = (index: number, chosen?: Behavior): Job => {
    const name = `job-${index}`;
    const random = new Random(seed, name);
    const manner = chosen ?? random.weighted(weights);
    const place = new Random(seed, `place of ${name}`);
    const isBackground = !foregroundOnly.includes(manner) && place.chance(backgroundShare);
    // The essential jobs wait for no other, since some must run beside the job that they bring.
    const comesAfter = isBackground && index >= 3 && !(manner in essential) && place.chance(0.25);
    return {
      name,
      manner,
      isBackground,
      stacks:
        (index >= openingJobs || !(manner in essential)) && new Random(seed, `stack of ${name}`).chance(stackShare),
      after: comesAfter ? `job-${index - 1 - place.below(3)}` : undefined,
      ...scopeOf(random, name, areas),
      anchor: random.below(anchors),
      extra: manner === "clashes" ? String(Math.floor(index / 50)) : random.pick(filesOf(areas)),
      onRefusal:
        manner in essential ? "wait" : random.weighted({ wait: 10, stack: 4, split: 3, escalate: 1, "hand-over": 2 }),
    };
  };
  const jobs: Job[] = [];
  for (let turn = 0; jobs.length < count; turn++) {
    const index = jobs.length;
    const job = jobAt(index, only ? only[turn % only.length] : opening[turn]?.manner);
    jobs.push(
      ...fitted(job, order.pick(codeFilesOf(areas)), (offset) => jobAt(index + offset, job.manner as Behavior)),
    );
  }
  return jobs;
}

/** Jobs that all want one file, or one symbol, unless `common` says otherwise. */
export function rivalJobs(manners: Behavior[], common?: Partial<Job>): Job[] {
  const jobs: Job[] = [];
  for (const manner of manners) {
    const path = "src/a0/f0.txt";
    const rest = { scope: ["-w", path], paths: [path], anchor: 1, extra: "src/a0/f1.txt", onRefusal: "wait" as const };
    const jobAt = (offset: number): Job => ({ name: `job-${jobs.length + offset}`, manner, ...rest, ...common });
    jobs.push(...fitted(jobAt(0), "src/a0/code.js", jobAt));
  }
  return jobs;
}
