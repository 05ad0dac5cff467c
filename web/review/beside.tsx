// What stands beside the diff: the stack, the checks' result, the agent's closing words, and cautions.

import type { Reviewing } from "../../src/api/page-types.js";
import { firstLine } from "../format.js";
import { Badge, Notice, Panel, Paths, type Tone } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import { PhaseBadge, phaseOf, Scope } from "../parts/task.js";

export const maxTitleLength = 160;

function Stack({ review: { stack, standing } }: { review: Reviewing }) {
  const at = stack.findIndex(({ task }) => task.id === standing.task.id);
  const layers = stack.map(({ task, awaitsReview }, index) => (
    <li key={task.id} class="layer">
      <span class={`dot ${phaseOf(task).tone}`} />
      <a
        class="clip grow"
        href={`/review/${task.id}`}
        aria-current={index === at ? "page" : undefined}
        aria-keyshortcuts={index === at - 1 ? "[" : index === at + 1 ? "]" : undefined}
      >
        {firstLine(task.intent, 100)}
      </a>
      {awaitsReview ? <Badge tone="violet">to review</Badge> : <PhaseBadge task={task} />}
    </li>
  ));
  return (
    <Panel title="Stack" aside={`${at + 1} of ${stack.length}, from the bottom`}>
      <ol class="layers">
        {layers.reverse()}
        <li class="layer">
          <span class="dot ground" />
          <code class="muted">{standing.task.target}</code>
        </li>
      </ol>
    </Panel>
  );
}

function verdictOf({ result }: Reviewing): [string, Tone] {
  if (result?.result === "fail") return ["failed", "red"];
  if (result?.result === "target-red") return ["target is red", "amber"];
  if (result?.conflicts) return ["conflicts", "amber"];
  if (!result?.checked) return [result ? "not checked" : "not checked yet", "grey"];
  return result.targetMoved ? ["passed earlier", "grey"] : ["passed", "green"];
}

function Verdict({ review }: { review: Reviewing }) {
  const { result } = review;
  const [label, tone] = verdictOf(review);
  return (
    <section class="panel" aria-label="Checks">
      <header>
        <h2 class="grow">Checks</h2>
        <Badge tone={tone}>{label}</Badge>
      </header>
      <p class="pad" role="status">
        {result?.summary ?? "It is not checked yet."}
      </p>
      {result && result.checks.length > 0 && <Checks checks={result.checks} />}
    </section>
  );
}

function Words({ title, text }: { title: string; text: string }) {
  return (
    <Panel title={title}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <p class="pad prose words" tabIndex={0}>
        {text}
      </p>
    </Panel>
  );
}

/** What the diff cannot show. */
function Cautions({ review: { standing, outside } }: { review: Reviewing }) {
  const { refused = [] } = standing.task;
  return (
    <>
      {refused.length > 0 && (
        <Notice tone="amber" title="It was refused these paths, so its work may be incomplete.">
          <Scope scope={refused} />
        </Notice>
      )}
      {outside.length > 0 && (
        <Notice tone="amber" title="This changed outside its workspace while its agent ran.">
          <Paths label="Changed outside the workspace" paths={outside} />
        </Notice>
      )}
    </>
  );
}

export function Beside({ review, isCurrent }: { review: Reviewing; isCurrent: boolean }) {
  const { task, awaitsReview } = review.standing;
  return (
    <>
      {review.stack.length > 0 && <Stack review={review} />}
      {firstLine(task.intent, maxTitleLength) !== task.intent && <Words title="What was asked" text={task.intent} />}
      {/* These two are about the latest proposal, and must not be read as about an earlier one. */}
      {isCurrent && task.answer && <Words title="Its agent's closing words" text={task.answer} />}
      {isCurrent && awaitsReview && <Verdict review={review} />}
      <Cautions review={review} />
    </>
  );
}
