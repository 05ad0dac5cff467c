import { useState } from "preact/hooks";
import type { Lane, Span } from "../../src/api/page-types.js";
import { clock, duration, firstLine } from "../format.js";
import { useNow } from "../live.js";
import { useLive } from "../load.js";
import { Await } from "../parts/basics.js";
import { Costs } from "./costs.js";

const labels = {
  working: "working",
  checking: "checking",
  claim: "waiting for a claim",
  idle: "waiting for a person",
  waiting: "other waiting",
};
const reasons = { task: "another task", job: "a free job", "usage-limit": "a usage limit" };

function kindOf({ kind, reason }: Span): keyof typeof labels {
  return reason === "claim" ? reason : kind;
}

function labelOf(span: Span): string {
  const { reason } = span;
  return reason && reason !== "claim" ? `waiting for ${reasons[reason]}` : labels[kindOf(span)];
}

const ranges = { "15 minutes": 900_000, "2 hours": 7_200_000, "1 day": 86_400_000, All: Number.POSITIVE_INFINITY };

/** Shows at most `rangeMs` of time, ending with the latest activity. */
function Lanes({ all, rangeMs }: { all: Lane[]; rangeMs: number }) {
  const now = useNow(2000);
  const endOf = ({ to }: Span) => (to ? Date.parse(to) : now);
  const allSpans = all.flatMap((lane) => lane.spans);
  if (allSpans.length === 0) return <p class="pad muted">Nothing to show.</p>;
  const end = Math.max(...allSpans.map(endOf));
  const start = Math.max(end - rangeMs, Math.min(end - 1000, ...allSpans.map(({ from }) => Date.parse(from))));
  const startOf = ({ from }: Span) => Math.max(start, Date.parse(from));
  const lanes = all
    .map((lane) => ({ ...lane, spans: lane.spans.filter((span) => endOf(span) >= start) }))
    .filter(({ spans }) => spans.length > 0);
  const length = end - start;
  const percent = (ms: number) => `${(100 * ms) / length}%`;
  const describe = (span: Span) => `${labelOf(span)} ${duration(Math.max(0, endOf(span) - Date.parse(span.from)))}`;
  const totalOf = (kind: string) =>
    lanes
      .flatMap(({ spans }) => spans)
      .reduce((sum, span) => sum + (kindOf(span) === kind ? Math.max(0, endOf(span) - startOf(span)) : 0), 0);
  return (
    <>
      <ul class="legend" aria-label="Time in all">
        {Object.entries(labels).map(([kind, label]) => (
          <li key={kind} class="with-icon muted">
            <span class={`span ${kind}`} />
            {label} <span class="strong">{duration(totalOf(kind))}</span>
          </li>
        ))}
      </ul>
      <ul class="lanes">
        {lanes.map(({ task, intent, spans }) => (
          <li key={task}>
            <a class="clip" href={`/tasks/${task}`}>
              {firstLine(intent, 100)}
            </a>
            <div class="track" role="img" aria-label={spans.map(describe).join(", ")}>
              {spans.map((span) => (
                <span
                  key={span.from + span.kind}
                  class={`span ${kindOf(span)}`}
                  title={describe(span)}
                  style={{
                    left: percent(startOf(span) - start),
                    width: percent(endOf(span) - startOf(span)),
                  }}
                />
              ))}
            </div>
          </li>
        ))}
      </ul>
      <p class="axis">
        {[0, 0.5, 1].map((part) => (
          <span key={part}>{clock(start + part * length)}</span>
        ))}
      </p>
    </>
  );
}

export function Timeline({ only }: { only?: Map<string, unknown> }) {
  const loaded = useLive("GET /v1/timeline", {}, { everyMs: 60_000, delayMs: 1000 });
  const [range, setRange] = useState<keyof typeof ranges>("2 hours");
  return (
    <section class="panel timeline" aria-label="Timeline">
      <header>
        <h2 class="grow">Timeline</h2>
        <select
          aria-label="Time range"
          value={range}
          onChange={(event) => setRange(event.currentTarget.value as typeof range)}
        >
          {Object.keys(ranges).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </header>
      <Await loaded={loaded}>
        {({ lanes, costliest }) => (
          <>
            <Lanes rangeMs={ranges[range]} all={lanes.filter(({ task }) => !only || only.has(task))} />
            <Costs paths={costliest} />
          </>
        )}
      </Await>
    </section>
  );
}
