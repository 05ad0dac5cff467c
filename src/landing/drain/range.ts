/**
 * The part of a failed batch that holds its first culprit. A cut is a number of steps from the start. The first `good`
 * steps pass together, and the first `bad` fail.
 */
export class Range {
  good = 0;
  bad: number;
  /** How likely each step is to be the culprit, relative to the others. */
  private readonly weights: number[];

  constructor(weights: number[]) {
    this.weights = weights;
    this.bad = weights.length;
  }

  get size(): number {
    return this.bad - this.good;
  }

  get greatestWeight(): number {
    return Math.max(...this.weights.slice(this.good, this.bad));
  }

  /** A result that contradicts an earlier one is ignored. */
  record(cut: number, hasPassed: boolean): void {
    if (cut <= this.good || cut >= this.bad) return;
    if (hasPassed) this.good = cut;
    else this.bad = cut;
  }

  /** Up to `count` cuts that divide the range into parts that are equally likely to hold the culprit. */
  cuts(count: number): number[] {
    let total = 0;
    const sums = this.weights.slice(this.good, this.bad).map((weight) => (total += weight));
    const open = sums.slice(0, -1).map((sum, index) => ({ cut: this.good + index + 1, sum }));
    const wanted = Math.min(count, open.length);
    const cuts: number[] = [];
    for (let part = 1; part <= wanted; part++) {
      const ideal = (total * part) / (wanted + 1);
      open.sort((a, b) => Math.abs(a.sum - ideal) - Math.abs(b.sum - ideal) || a.cut - b.cut);
      cuts.push(...open.splice(0, 1).map(({ cut }) => cut));
    }
    return cuts.sort((a, b) => a - b);
  }
}
