import { Random } from "./random.js";

/** How a job's agent behaves (see agent.sh), or how its person behaves, with the weight of each. */
const behaviors = {
  plain: 40,
  commits: 6,
  slow: 4,
  "by-hand": 8,
  reviewed: 3,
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
};

export type Behavior = keyof typeof behaviors;

/** One task, generated from the seed. */
export interface Job {
  name: string;
  manner: Behavior;
  /** The flags of its scope. */
  scope: string[];
  /** What its agent writes. */
  paths: string[];
  anchor: number;
  extra: string;
  /** What its person does when it is refused. */
  onRefusal: "wait" | "split" | "escalate" | "hand-over";
}

export const anchors = 4;
const filesPerArea = 4;

export function filesOf(areas: number): string[] {
  return Array.from(
    { length: areas * filesPerArea },
    (_, index) => `src/a${Math.floor(index / filesPerArea)}/f${index % filesPerArea}.txt`,
  );
}

function scopeOf(random: Random, name: string, manner: Behavior, areas: number): Pick<Job, "scope" | "paths"> {
  const files = filesOf(areas);
  const [file, other] = [random.pick(files), random.pick(files)];
  const [, area, fileName] = file.split("/");
  if (manner === "forces") return { scope: ["-w", `src/${area}/*.cfg`], paths: [`src/${area}/${name}.cfg`] };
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

export function planJobs(seed: number, count: number, areas: number): Job[] {
  return Array.from({ length: count }, (_, index) => {
    const name = `job-${index}`;
    const random = new Random(seed, name);
    const manner = random.weighted(behaviors);
    return {
      name,
      manner,
      ...scopeOf(random, name, manner, areas),
      anchor: random.below(anchors),
      extra: manner === "clashes" ? String(Math.floor(index / 50)) : random.pick(filesOf(areas)),
      onRefusal: random.weighted({ wait: 14, split: 3, escalate: 1, "hand-over": 2 }),
    };
  });
}

/** Jobs that all want one file. */
export function rivalJobs(behaviors: Behavior[]): Job[] {
  return behaviors.map((manner, index) => {
    const path = manner === "forces" ? "src/a0/new.cfg" : "src/a0/f0.txt";
    const scope = ["-w", path];
    return { name: `job-${index}`, manner, scope, paths: [path], anchor: 1, extra: "src/a0/f1.txt", onRefusal: "wait" };
  });
}
