import { createHash } from "node:crypto";

/** A named stream of random numbers from a seed. Each job has its own, so the order in which jobs run does not affect it. */
export class Random {
  private readonly name: string;
  private drawn = 0;

  constructor(seed: number, stream: string) {
    this.name = `${seed} ${stream}`;
  }

  /** At least 0, and less than 1. */
  next(): number {
    return (
      createHash("sha256")
        .update(`${this.name} ${this.drawn++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  weighted<Name extends string>(weights: Record<Name, number>): Name {
    return this.pick(
      Object.entries<number>(weights).flatMap(([name, weight]) => Array<Name>(weight).fill(name as Name)),
    );
  }
}
