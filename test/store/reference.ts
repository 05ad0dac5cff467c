// The rules of claims, written plainly and apart from the code under test. Overlap is decided by trying paths.

// These names sort around "a/" differently by bytes and by a language's rules.
const folders = ["a", "a/x", "a/y", "a-b", "a0", "A", "é"];

const paths = ["", ...folders.map((folder) => `${folder}/`)].flatMap((start) =>
  ["f.ts", "f.md", "f.c", "sub/f.ts", "sub/f.md", "sub/f.c"].map((name) => start + name),
);

const covered = new Map([
  ["**/*.md", paths.filter((path) => path.endsWith(".md"))],
  ...folders.flatMap((folder) => {
    const below = paths.filter((path) => path.startsWith(`${folder}/`));
    return [
      [`${folder}/**`, below],
      [`${folder}/**/*.md`, below.filter((path) => path.endsWith(".md"))],
      [`${folder}/*.ts`, [`${folder}/f.ts`]],
    ];
  }),
]);

export const patterns = [...covered.keys()];

/** The held mode, and the wanted one that it keeps out. */
const forbidden = ["read write", "share write", "write share", "write write"];

export function collide(held, wanted) {
  return held.some((a) =>
    wanted.some(
      (b) =>
        forbidden.includes(`${a.mode} ${b.mode}`) &&
        covered.get(a.pattern).some((path) => covered.get(b.pattern).includes(path)),
    ),
  );
}

export const writing = (scope) => scope.filter(({ mode }) => mode !== "read");

/** A file of the task's own that its scope lets it write. */
export function fileFor({ number, scope }) {
  const [entry] = writing(scope);
  return entry && covered.get(entry.pattern)[0].replace("f.", `t${number}.`);
}

export class Reference {
  tasks = [];
  /** In hours. */
  now = 0;
  tickets = 0;
  /** A drainer has died, and its lease has not run out yet. */
  isStalled = false;

  /** In a team, a place in the line does not outlast any step of the clock. */
  constructor(isTeam) {
    this.placeLease = isTeam ? 0.5 : Infinity;
  }

  lapse(task) {
    if (task.isPinned) return;
    if (task.claim !== "none") task.claim = "lapsed";
  }

  sweep() {
    for (const task of this.tasks) if (task.expires <= this.now) this.lapse(task);
  }

  inTheWay(scope, { own, before = 0, onlyWriters = false }) {
    this.sweep();
    return this.tasks
      .filter((other) => other !== own)
      .filter(({ claim, ticket }) => claim === "live" || (claim === "waiting" && ticket < before))
      .filter((other) => collide(onlyWriters ? writing(other.scope) : other.scope, scope))
      .map(({ number }) => number);
  }

  set(task, changes) {
    Object.assign(task, changes);
    task.expires = this.now + (task.claim === "waiting" ? Math.min(task.lease, this.placeLease) : task.lease);
  }

  claim(scope, lease, wait) {
    const found = this.inTheWay(scope, { before: Infinity });
    if (found.length > 0 && !wait) return found;
    const task = { number: this.tasks.length, scope, lease, ticket: ++this.tickets };
    this.set(task, found.length > 0 ? { phase: "waiting", claim: "waiting" } : { phase: "working", claim: "live" });
    this.tasks.push(task);
    return found;
  }

  wait(task) {
    this.set(task, task.claim === "lapsed" && { claim: "waiting", ticket: ++this.tickets });
    const found = this.inTheWay(task.scope, { own: task, before: task.ticket });
    if (found.length === 0) this.set(task, { phase: "working", claim: "live" });
    return found;
  }

  renew(task) {
    const found = task.claim === "lapsed" ? this.inTheWay(task.scope, { own: task, onlyWriters: true }) : [];
    if (found.length === 0) this.set(task, { claim: "live" });
    return found;
  }

  widen(task, entry) {
    const lost = this.renew(task);
    if (lost.length > 0) return lost;
    const held = task.scope.filter(({ mode }) => mode === entry.mode).flatMap(({ pattern }) => covered.get(pattern));
    const fresh = covered.get(entry.pattern).every((path) => held.includes(path)) ? [] : [entry];
    const found = this.inTheWay(fresh, { own: task });
    if (found.length === 0) task.scope = [...task.scope, ...fresh];
    return found;
  }

  propose(task) {
    this.renew(task);
    task.phase = "proposed";
    task.file = fileFor(task);
  }

  enqueue(task) {
    if (this.renew(task).length === 0) Object.assign(task, { phase: "landing", ticket: ++this.tickets });
  }

  get queue() {
    return this.tasks.filter(({ phase }) => phase === "landing").sort((a, b) => a.ticket - b.ticket);
  }

  /** `reach` is how far the drainer gets: `batch`, `move` or `end`. */
  drain(reach) {
    for (const task of this.queue) if (this.renew(task).length > 0) task.phase = "proposed";
    if (reach !== "batch") for (const task of this.queue) task.isPinned = true;
    if (reach === "end") this.settle();
  }

  settle() {
    for (const task of this.tasks)
      if (task.isPinned) Object.assign(task, { phase: "landed", claim: "none", isPinned: false });
  }

  release(task) {
    Object.assign(task, { phase: "released", claim: "none" });
  }

  loseSupervisor(task) {
    if (task.phase === "waiting" || task.phase === "working") this.lapse(task);
    this.sweep();
  }
}
