/** Counts by project, printed with one column for each and one for all. */
export class Table<Row extends string> {
  readonly #columns = new Map<string, Map<Row, number>>();
  #column = new Map<Row, number>();

  constructor(readonly rows: Record<Row, string>) {}

  startColumn(name: string): void {
    this.#column = new Map();
    this.#columns.set(this.#columns.has(name) ? `${name} ${this.#columns.size + 1}` : name, this.#column);
  }

  count(row: Row, amount: boolean | number = 1): void {
    this.#column.set(row, (this.#column.get(row) ?? 0) + Number(amount));
  }

  total(row: Row): number {
    return [...this.#columns.values()].reduce((sum, counts) => sum + (counts.get(row) ?? 0), 0);
  }

  print(): void {
    const line = (label: string, cells: (string | number)[]) =>
      console.log(label.padEnd(52) + cells.map((cell) => String(cell).slice(-14).padStart(15)).join(""));
    line("", [...this.#columns.keys(), "all"]);
    for (const [row, label] of Object.entries(this.rows) as [Row, string][]) {
      line(label, [...[...this.#columns.values()].map((counts) => counts.get(row) ?? 0), this.total(row)]);
    }
    console.log();
  }

  printTarget(label: string, part: Row, whole: Row, least: number): void {
    const percent = (100 * this.total(part)) / this.total(whole);
    const verdict =
      this.total(whole) === 0 ? "no cases" : `${percent.toFixed(1)}%, ${percent >= least ? "met" : "missed"}`;
    console.log(`At least ${least}% ${label}: ${this.total(part)} of ${this.total(whole)}, ${verdict}`);
  }
}
