import { paragraphs, shortId } from "../../base/words.js";
import { hunksOf } from "../../conflicts/worktree/hunks.js";
import { intentsOf } from "../../conflicts/worktree/intents.js";
import type { Layout } from "../../conflicts/worktree/layout.js";
import type { Repo } from "../../context/repo.js";
import { type AttemptRecord, attemptNote, maxAttempts, type Resolution } from "../../model/cards/resolution.js";
import { describeConflict } from "../../model/describe/conflict.js";
import type { Source } from "../cards/source.js";

function describeAttempt(attempt: AttemptRecord): string {
  return [`- ${attemptNote(attempt)}`, ...(attempt.output ? [attempt.output.replace(/^/gm, "    | ")] : [])].join("\n");
}

export async function resolverPrompt(
  repo: Repo,
  source: Source,
  layout: Layout,
  resolution: Resolution,
  number: number,
): Promise<string> {
  const { base, current, incoming, conflicts, merged } = layout;
  const { names, intent } = source;
  const paths = [...conflicts.flatMap((conflict) => conflict.paths), ...merged.map(({ path }) => path)];
  const [ours, theirs, removals = [], hunks] = await Promise.all([
    intent ? [intent] : intentsOf(repo, base, current, paths),
    intentsOf(repo, base, incoming, paths),
    source.removals?.(base),
    hunksOf(repo.git, layout),
  ]);
  const places = conflicts.map((conflict) => {
    const lines = hunks.filter(({ path }) => path === conflict.path).map(({ line }) => line);
    return describeConflict(conflict) + (lines.length > 0 ? `, at line ${lines.join(", ")}` : "");
  });
  const earlier = [...resolution.earlier.slice(-maxAttempts), ...resolution.attempts].filter(({ failed }) => failed);
  const sections = [
    [
      `Resolve the conflicts of merging ${names.incoming} into ${names.current}, so that both sides' intents hold. The merge is prepared in this folder. This is attempt ${number} of ${maxAttempts}.`,
    ],
    [
      `Current (${names.current}, ${shortId(current)}):`,
      ...ours.map((text) => `- ${text}`),
      `Incoming (${names.incoming}, ${shortId(incoming)}):`,
      ...[...theirs, ...removals].map((text) => `- ${text}`),
    ],
    places.length > 0
      ? ["Conflicts:", ...places]
      : ["Every conflict was merged by rule, and the result fails as shown below. Adapt it."],
    [
      "Between the markers, the current side comes first, then the merge base, then the incoming side. For each hunk choose a strategy:",
      "both (keep both sides), current, incoming, or mix (write something new from the two). Remove all markers.",
      "A conflict with no markers needs a decision: change or delete the file, or keep it as it is with `git add PATH`.",
    ],
    earlier.length > 0
      ? [
          "Earlier attempts failed, and their edits are gone. A plan of this round that failed its checks is refused if you repeat it:",
          ...earlier.map(describeAttempt),
        ]
      : [],
    resolution.hint ? [`A person adds: ${resolution.hint}`] : [],
    [
      "Only edit files, here. Do not commit, merge, rebase, reset, stash, switch branches or publish: that fails the attempt.",
      "When you exit, Ambit checks the result and makes the commit. End your answer with these lines where they apply, each on a line of its own:",
      '1. "AMBIT-ADAPTED: path: why" for every file without a conflict that you changed. Change such files only to fit them to the merge.',
      '2. "AMBIT-DROPPED: path: why" if you leave out something that a side added to that file. Without a reason, that fails the attempt.',
      '3. "AMBIT-QUESTION: what a person must decide" if the two intents truly exclude each other. Then resolve nothing.',
    ],
  ];
  return paragraphs(sections);
}
