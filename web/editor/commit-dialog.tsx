import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Checked, Committer, Decided, HandResolution, Merging } from "../../src/api/page-types.js";
import { useAction } from "../act.js";
import { shortId } from "../format.js";
import { Notice, Problem } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import type { Subject } from "./subject.js";
import { describeSide } from "./whole-files.js";

const formats: Record<string, string> = { ssh: "SSH", openpgp: "GPG", x509: "X.509" };

function describeSigning({ signing }: Committer): string {
  if (!signing) return "None: commit.gpgSign is off in your git config";
  return `${formats[signing.format] ?? signing.format}, with ${signing.key ?? "git's default key"}`;
}

function describeMove({ kind }: Subject, { head: current, base: incoming }: Merging): string {
  if (kind === "task")
    return `It is checked, and goes through the queue to land on ${incoming.name}, unless its review is still due`;
  return `${kind === "pull" ? "Pushes to" : "Moves"} ${current.name}, as a fast-forward from ${shortId(current.commit)}`;
}

function hasFailed(checked: Checked | undefined): boolean {
  return checked?.checks.some(({ status }) => status === "failed" || status === "timed-out") ?? false;
}

interface Props {
  subject: Subject;
  merging: Merging;
  resolution: HandResolution;
  /** The files that have other drafts. Committing discards those drafts. */
  discards: string[];
  onClose(): void;
  onReload(): void;
  onDone(result: Decided): void;
}

export function CommitDialog({ subject, merging, resolution, discards, onClose, onReload, onDone }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const { busy, error, run } = useAction();
  const [checked, setChecked] = useState<Checked>();
  const [progress, setProgress] = useState("");
  const { committer, lockfiles, base: incoming } = merging;
  const lockfileFacts = lockfiles.map(({ path }) => [
    path,
    resolution.regenerate?.includes(path) ? "Regenerated first" : `The copy from ${incoming.name}`,
  ]);
  const sideFacts = merging.wholeFiles.map((file) => {
    const side = resolution.sides?.find(({ path }) => path === file.path)?.side;
    return [file.path, side && describeSide(merging, file, side)];
  });
  const facts = [
    ["Commit as", committer ? `${committer.name} <${committer.email}>` : "Nobody: set user.name and user.email in git"],
    ...(committer ? [["Signature", describeSigning(committer)]] : []),
    ...sideFacts,
    ...lockfileFacts,
    ["Then", describeMove(subject, merging)],
  ];
  const check = async () => {
    setChecked(undefined);
    const result = await subject.check(resolution);
    setChecked(result);
    return result;
  };
  const commit = async () => {
    // A task's conflict is gone once its merge is committed, so a failure must be found while the text can be edited.
    // If the checks cannot run here, the commit or the queue says why.
    const isDue = subject.kind === "task" && !checked;
    if (isDue && hasFailed(await check().catch(() => undefined))) return;
    await subject
      .resolve(resolution, setProgress)
      .then(onDone)
      .finally(() => setProgress(""));
  };
  const isFailing = hasFailed(checked);
  // A commit cannot be cancelled, so the dialog stays open until it ends. A browser lets a page block Escape only once,
  // so `onClose` opens the dialog again.
  const isCommitting = busy === "commit";
  return (
    <dialog
      ref={dialog}
      aria-labelledby="commit-title"
      onCancel={(event) => isCommitting && event.preventDefault()}
      onClose={() => (isCommitting ? dialog.current?.showModal() : onClose())}
    >
      <h2 id="commit-title">
        Merge <code>{incoming.name}</code> into <code>{merging.head.name}</code>
      </h2>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {discards.length > 0 && (
        <Notice tone="amber" title={`This discards the other drafts of ${discards.join(", ")}.`} />
      )}
      {checked && <Notice tone={checked.passed ? "green" : "amber"} title={checked.message} />}
      {checked && checked.checks.length > 0 && <Checks checks={checked.checks} />}
      {progress && <Notice tone="blue" title={progress} />}
      {error && (
        <Problem error={error}>
          {(error.code === "head_moved" || error.code === "base_moved") && (
            <button type="button" onClick={onReload}>
              Load the conflicts again
            </button>
          )}
        </Problem>
      )}
      <div class="actions">
        <button type="button" disabled={busy !== undefined} onClick={() => run("check", check)}>
          {busy === "check" ? "Running the checks…" : "Run the checks"}
        </button>
        <span class="grow" />
        <button
          type="button"
          class={isFailing ? "primary" : "quiet"}
          disabled={isCommitting}
          onClick={() => dialog.current?.close()}
        >
          {isFailing ? "Edit it again" : "Cancel"}
        </button>
        <button
          type="button"
          class={isFailing ? "danger" : "primary"}
          disabled={busy !== undefined}
          onClick={() => run("commit", commit)}
        >
          {isCommitting ? "Committing…" : isFailing ? "Commit it anyway" : "Commit merge"}
        </button>
      </div>
    </dialog>
  );
}
