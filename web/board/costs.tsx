import type { CostlyPath } from "../../src/api/page-types.js";
import { count, duration } from "../format.js";

const advice: Record<CostlyPath["help"], string> = {
  stack: "Its holder had finished. With ambit start or --stack, a task begins on top of that work.",
  narrow: "Claim the files that a task needs, in place of a folder or a pattern.",
  symbols: "Claim symbols in it, as file#name, so that tasks can work in it side by side.",
  share: "If tasks only add to it, claim it with -s, or list it under open_paths in ambit.toml.",
  together: "These tasks want the same symbols. Give such work to one task.",
};

export function Costs({ paths }: { paths: CostlyPath[] }) {
  if (paths.length === 0) return null;
  return (
    <section class="costs" aria-label="Most waited for today">
      <h3>Most waited for today</h3>
      <ol>
        {paths.map(({ path, waitedMs, tasks, help }) => (
          <li key={path}>
            <code class="strong">{path}</code>
            <span>
              {duration(waitedMs)} by {count(tasks, "task")}
            </span>
            <span class="muted">{advice[help]}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
