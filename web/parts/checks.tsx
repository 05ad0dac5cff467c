import type { CheckResult } from "../../src/api/page-types.js";
import { duration } from "../format.js";
import { Badge, Output, type Tone } from "./basics.js";

const tones: Record<CheckResult["status"], Tone> = {
  passed: "green",
  flaky: "amber",
  failed: "red",
  "timed-out": "red",
  "already-failing": "amber",
  skipped: "grey",
  "not-run": "grey",
};

export function Checks({ checks }: { checks: CheckResult[] }) {
  return (
    <ul class="checks">
      {checks.map(({ name, status, command, durationMs, reused, output }) => (
        <li key={name}>
          <p class="meta">
            <Badge tone={tones[status]}>{status}</Badge>
            <span class="strong">{name}</span>
            <code class="grow">{command}</code>
            <span>{reused ? "reused" : durationMs !== undefined && duration(durationMs)}</span>
          </p>
          {output && <Output label={`Output of ${name}`}>{output}</Output>}
        </li>
      ))}
    </ul>
  );
}
