import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TaskSummary } from "../../src/api/page-types.js";
import { firstLine } from "../format.js";

export interface Question {
  title: string;
  text: string;
  /** The label of the button that goes ahead. */
  yes: string;
}

export function releaseQuestion({ intent, holder }: TaskSummary): Question {
  return {
    title: `Release “${firstLine(intent, 80)}”?`,
    text: `This task of ${holder} is under way. It ends without landing, and cannot be resumed. Its work stays saved.`,
    yes: "Release it",
  };
}

function Dialog({ question: { title, text, yes }, answer }: { question: Question; answer(isYes: boolean): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="confirm"
      aria-label={title}
      onClose={() => answer(dialog.current?.returnValue === "yes")}
    >
      <h2>{title}</h2>
      <p>{text}</p>
      <div class="actions">
        <span class="grow" />
        <button type="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button type="button" class="danger" onClick={() => dialog.current?.close("yes")}>
          {yes}
        </button>
      </div>
    </dialog>
  );
}

/** Asks before something that cannot be taken back. The component must draw `dialog`. */
export function useConfirm() {
  const [asked, setAsked] = useState<{ question: Question; resolve(isYes: boolean): void }>();
  const answer = (isYes: boolean) => {
    setAsked(undefined);
    asked?.resolve(isYes);
  };
  return {
    confirm: (question: Question) => new Promise<boolean>((resolve) => setAsked({ question, resolve })),
    dialog: asked && <Dialog question={asked.question} answer={answer} />,
  };
}
