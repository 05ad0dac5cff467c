/**
 * The exact step of finding an overlap: a path that matches two globs and is in none of the regions to avoid. It
 * searches the product of their automata. The regions are tracked as sets of states, whose number can grow
 * exponentially, so the search has a budget.
 */
import { spend } from "./effort.js";
import { type Char, canonical, type Glob, globsOf, MANY, ONE } from "./glob.js";
import type { Region } from "./region.js";

export interface Budget {
  /** The steps that are left. Negative if a search has given up. */
  steps: number;
}

/** A state that is about to read one character. Every name is read with a `/` after it, the last one too. */
interface State {
  id: number;
  /** Undefined in the accepting state. ONE never reads `/`. */
  reads: Char | undefined;
  /** `reads` in the pattern's own letter case. */
  shown: string;
  next: State[];
}

interface Avoided {
  ends: State[];
  except: Avoided[];
}

interface Visit {
  a: State;
  b: State;
  avoided: State[];
  /** The current segment, as long as it is not yet a valid file name. */
  dots: "" | "." | ".." | undefined;
  path: string;
}

/**
 * The shortest path that matches both globs and avoids the regions. Undefined if there is none, or the budget ran out.
 */
export function searchPath(a: Glob, b: Glob, avoid: Region[], ignoreCase: boolean, budget: Budget): string | undefined {
  const automata = new Automata(ignoreCase);
  const starts: State[] = [];
  const regions = avoid.map((region) => automata.addRegion(region, starts));
  const [startsA, startsB] = [automata.addGlob(a).starts, automata.addGlob(b).starts];
  budget.steps -= automata.size;

  const queue: Visit[] = [];
  const seen = new Set<string>();
  const enqueue = (nextA: State[], nextB: State[], avoided: State[], dots: Visit["dots"], path: string) => {
    const rest = `${dots} ${avoided.map((state) => state.id).join()}`;
    for (const a of nextA) {
      for (const b of nextB) {
        if (a.reads !== ONE && b.reads !== ONE && a.reads !== b.reads) continue;
        const key = `${a.id} ${b.id} ${rest}`;
        if (seen.has(key)) continue;
        seen.add(key);
        queue.push({ a, b, avoided, dots, path });
      }
    }
  };

  enqueue(startsA, startsB, starts, "", "");
  for (const visit of queue) {
    if (budget.steps < 0) return undefined;
    spend(1);
    if (visit.a.reads === undefined && visit.b.reads === undefined) {
      const reached = new Set(visit.avoided);
      if (!regions.some((region) => accepts(region, reached))) return visit.path.slice(0, -1);
    }
    for (const [char, shown] of choices(visit)) {
      if (char === "/" && visit.dots !== undefined) continue;
      budget.steps -= 8 + visit.avoided.length;
      enqueue(
        visit.a.next,
        visit.b.next,
        advance(visit.avoided, char),
        dotsAfter(visit.dots, char),
        visit.path + shown,
      );
    }
  }
  return undefined;
}

/** The characters worth trying next, each with the way to write it. */
function choices({ a, b, avoided }: Visit): [string, string][] {
  for (const state of [a, b]) {
    if (typeof state.reads === "string") {
      return reads(a, state.reads) && reads(b, state.reads) ? [[state.reads, state.shown]] : [];
    }
  }
  if (a.reads === undefined || b.reads === undefined) return [];

  // All characters that no avoided state mentions behave the same, so one of them is enough. The mentioned characters
  // must be tried too, because they can lead into a nested exclusion.
  const named = new Map<string, string>();
  for (const state of avoided) {
    if (typeof state.reads === "string" && state.reads !== "/") named.set(state.reads, state.shown);
  }
  let other = [..."xyzabcdefghijklmnopqrstuvw0123456789"].find((char) => !named.has(char));
  for (let code = 0x20000; other === undefined; code++) {
    if (!named.has(String.fromCodePoint(code))) other = String.fromCodePoint(code);
  }
  return [[other, other], ...named];
}

function reads(state: State, char: string): boolean {
  return state.reads === ONE ? char !== "/" : state.reads === char;
}

function advance(states: State[], char: string): State[] {
  const next = new Set<State>();
  for (const state of states) {
    if (reads(state, char)) for (const following of state.next) next.add(following);
  }
  return [...next].sort((first, second) => first.id - second.id);
}

function dotsAfter(dots: Visit["dots"], char: string): Visit["dots"] {
  if (char === "/") return "";
  if (char !== ".") return undefined;
  return dots === "" ? "." : dots === "." ? ".." : undefined;
}

function accepts(region: Avoided, reached: Set<State>): boolean {
  return region.ends.some((end) => reached.has(end)) && !region.except.some((taken) => accepts(taken, reached));
}

class Automata {
  size = 0;
  readonly #ignoreCase: boolean;

  constructor(ignoreCase: boolean) {
    this.#ignoreCase = ignoreCase;
  }

  /** Adds the first states of the region and of its exclusions to `starts`. */
  addRegion(region: Region, starts: State[]): Avoided {
    const globs = globsOf(region).map((glob) => this.addGlob(glob));
    for (const glob of globs) starts.push(...glob.starts);
    return {
      ends: globs.map((glob) => glob.end),
      except: (region.except ?? []).map((taken) => this.addRegion(taken, starts)),
    };
  }

  /** Built from the end backwards, so that each state's successors exist before it does. */
  addGlob(glob: Glob): { starts: State[]; end: State } {
    const end = this.#state(undefined, []);
    let next = [end];
    for (const name of glob.toReversed()) {
      const slash = this.#state("/", next);
      if (name === MANY) {
        const inside = this.#state(ONE, [slash]);
        inside.next.push(inside);
        next = [...next, inside];
        slash.next = next;
        continue;
      }
      next = [slash];
      for (const char of [...name].reverse()) {
        const state = this.#state(char === MANY ? ONE : char, next);
        if (char === MANY) state.next = [...next, state];
        next = char === MANY ? state.next : [state];
      }
    }
    return { starts: next, end };
  }

  #state(char: Char | undefined, next: State[]): State {
    return typeof char === "string"
      ? { id: this.size++, reads: canonical(char, this.#ignoreCase), shown: char, next }
      : { id: this.size++, reads: char, shown: "", next };
  }
}
