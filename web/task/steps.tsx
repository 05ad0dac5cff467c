import type { ComponentChildren } from "preact";
import type { Standing, Step } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { firstLine } from "../format.js";
import { Problem } from "../parts/basics.js";
import { type Question, releaseQuestion, useConfirm } from "../parts/confirm.js";

const labels: Record<Step["action"], string> = {
  resume: "Resume",
  land: "Land",
  propose: "Propose as it is",
  renew: "Renew the claim",
  resolver: "Resolve with an agent",
  supervise: "Carry on",
  sync: "Sync",
  stop: "Stop",
  release: "Release",
  undo: "Undo",
};

function labelOf({ action }: Step, { stall }: Standing): string {
  if (action === "land" && stall?.kind === "pull") return "Look for its merge";
  const isRepair = action === "resume" && (stall?.kind === "check-failed" || stall?.kind === "conflict");
  return isRepair ? "Have its agent fix it" : labels[action];
}

function questionFor({ action, interrupts, description }: Step, { task }: Standing): Question | undefined {
  if (action === "undo")
    return { title: `Undo “${firstLine(task.intent, 80)}”?`, text: `${description}.`, yes: "Undo it" };
  return action === "release" && interrupts ? releaseQuestion(task) : undefined;
}

function take({ action }: Step, { task: { id: task }, proposal = "" }: Standing) {
  return action === "land"
    ? act("POST /v1/tasks/{task}/land", { task, proposal })
    : act(`POST /v1/tasks/{task}/${action}`, { task });
}

interface Props {
  standing: Standing;
  /** Whether the diff that `land` would land is on the page. */
  mayLand?: boolean;
  /** Links that stand beside the buttons. */
  children?: ComponentChildren;
}

/** A button for each thing that can be done with a task now. */
export function Steps({ standing, mayLand, children }: Props) {
  const { busy, error, run } = useAction();
  const { confirm, dialog } = useConfirm();
  const { steps, stall } = standing;
  const choose = async (step: Step) => {
    const question = questionFor(step, standing);
    if (!question || (await confirm(question))) await run(step.action, () => take(step, standing));
  };
  const buttonFor = (step: Step) => {
    const { action, description } = step;
    const isEnd = action === "release" || action === "undo";
    return (
      <button
        key={action}
        type="button"
        class={isEnd ? "danger" : stall && step === steps[0] && action !== "sync" ? "primary" : ""}
        title={description}
        // A long step can be stopped.
        disabled={busy === action || (busy && action !== "stop") || (action === "land" && !mayLand) || false}
        onClick={() => choose(step)}
      >
        {labelOf(step, standing)}
      </button>
    );
  };
  return (
    <div class="steps">
      <div class="actions">
        {steps.filter(({ action }) => action !== "release").map(buttonFor)}
        {children}
        {stall && <span class="grow" />}
        {steps.filter(({ action }) => action === "release").map(buttonFor)}
      </div>
      {error && <Problem error={error} />}
      {dialog}
    </div>
  );
}
