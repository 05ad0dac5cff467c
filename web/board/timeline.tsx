import type { Lane, Span } from "../../src/api/page-types.js";
import { brief, clock, duration } from "../format.js";
import { useLive, useNow } from "../live.js";
import { Await } from "../parts/basics.js";

const kinds: Span["kind"][] = ["waiting", "working", "checking", "idle"];

function Lanes({ lanes }: { lanes: Lane[] }) {
  const now = useNow(2000);
  const endOf = ({ to }: Span) => (to ? Date.parse(to) : now);
  const spans = lanes.flatMap((lane) => lane.spans);
  const start = Math.min(now, ...spans.map(({ from }) => Date.parse(from)));
  const length = Math.max(start + 1000, ...spans.map(endOf)) - start;
  const share = (ms: number) => `${(100 * ms) / length}%`;
  const describe = (span: Span) => `${span.kind} ${duration(Math.max(0, endOf(span) - Date.parse(span.from)))}`;
  return (
    <>
      <ul>
        {lanes.map(({ task, intent, spans }) => (
          <li key={task}>
            <a class="clip" href={`/tasks/${task}`}>
              {brief(intent, 100)}
            </a>
            <div class="track" role="img" aria-label={spans.map(describe).join(", ") || "no time"}>
              {spans.map((span) => (
                <span
                  key={span.from + span.kind}
                  class={`span ${span.kind}`}
                  title={describe(span)}
                  style={{
                    left: share(Date.parse(span.from) - start),
                    width: share(endOf(span) - Date.parse(span.from)),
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
  const loaded = useLive("GET /v1/timeline", {});
  return (
    <section class="panel timeline" aria-label="Timeline">
      <header>
        <h2 class="grow">Timeline</h2>
        {kinds.map((kind) => (
          <p key={kind} class="with-icon muted">
            <span class={`span ${kind}`} />
            {kind}
          </p>
        ))}
      </header>
      <Await loaded={loaded}>
        {({ lanes }) => <Lanes lanes={lanes.filter(({ task }) => !only || only.has(task))} />}
      </Await>
    </section>
  );
}
