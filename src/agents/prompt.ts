import { paragraphs } from "../base/words.js";
import { describeOpenConflicts, describeReconciliation, incomingOf } from "../model/describe/conflict.js";
import { describeReleases } from "../model/describe/stack.js";
import { describeWishEnd } from "../model/describe/wish.js";
import { parentIds, type WishEnd } from "../model/stack/facts.js";
import { type HandOver, pendingHandOvers, type Task } from "../model/task.js";
import type { Message } from "../model/task-parts/conversation.js";
import type { PreparedConflict } from "../model/task-state.js";
import { describeRegion } from "../scope/describe.js";
import type { Mode } from "../scope/region.js";
import { namesIn } from "../scope/symbols.js";

const modeDescriptions: Record<Mode, string> = {
  write: "You may change, and nobody else may",
  share: "You may change, and others may too, so keep the changes small",
  read: "You rely on, and may not change",
};

/** One entry of a task's history. */
export interface Said {
  kind: "intent" | "message" | "agent-message" | "review" | "question" | "closing-words";
  text: string;
}

const speakers: Record<Said["kind"], string> = {
  intent: "An earlier task",
  message: "The user said",
  "agent-message": "Another agent said",
  review: "You were told",
  question: "You asked",
  "closing-words": "You ended a turn with",
};

const maxHistoryEntries = 40;

export interface Brief {
  /** The intent as the user typed it, with no secrets redacted. */
  intent: string;
  /** Why the work was returned to the agent. */
  feedback?: string;
  /** What Ambit has to say before the first turn. */
  note?: string;
  messages: Message[];
  /** The workspace, if the conversation was last in another folder. */
  movedTo?: string;
  /** The work was carried to another base since the last turn. */
  hasNewBase?: boolean;
  /** What that left unresolved. */
  conflicts?: PreparedConflict[];
  wishEnd?: WishEnd;
  /** What was said earlier, for an agent that does not have the conversation. */
  history: Said[];
  /** What the agent is asked to do about the commit message. */
  commitRequest?: string;
  open: string[];
}

function describeHandOver({ intent, from }: HandOver): string {
  return `- ${intent} (from ${from})`;
}

function describeHandOvers(handOvers: HandOver[]): string[] {
  return handOvers.length > 0
    ? ["These need the same files, and were handed over to you. Do them too:", ...handOvers.map(describeHandOver)]
    : [];
}

export function describeMessage({ text, answers, isFromAgent, isFromForge }: Message): string {
  if (isFromForge) return text;
  if (isFromAgent) return `A message from another agent: ${text}`;
  return answers === undefined ? `A message from the user: ${text}` : `You asked: ${answers}\nThe answer:\n\n${text}`;
}

function describeHistory(history: Said[]): string[] {
  const entries = history
    .slice(-maxHistoryEntries)
    .map(({ kind, text }) => `- ${speakers[kind]}: ${text.replaceAll("\n", "\n  ")}`);
  return entries.length > 0 ? ["What was said before this turn, oldest first:", ...entries] : [];
}

function describeNews(task: Task, brief: Brief): string[][] {
  const { feedback, note, messages, movedTo, hasNewBase, conflicts, wishEnd } = brief;
  return [
    movedTo && `Your workspace is now ${movedTo}. Work only there, and read a file again before you change it.`,
    task.reconciliation && describeReconciliation(incomingOf(task), task.reconciliation),
    task.releasedParents && describeReleases(task.releasedParents),
    wishEnd && describeWishEnd(wishEnd),
    hasNewBase && "This folder has been brought up to date with other work. Read a file again before you change it.",
    conflicts && describeOpenConflicts(conflicts),
    feedback,
    note,
    ...messages.map(describeMessage),
  ].map((text) => (text ? [text] : []));
}

/** The prompt for a conversation that has had `workPrompt`. It has only what is new. */
export function nextPrompt(task: Task, brief: Brief): string {
  const handOvers = pendingHandOvers(task);
  const news = [...describeNews(task, brief), describeHandOvers(handOvers)];
  if (news.flat().length === 0)
    return "Go on with your task from where you stopped. The work so far is in this folder.\n";
  // A hand-over widens the scope.
  return paragraphs([
    ...news,
    handOvers.length > 0 ? [`Your scope is now: ${task.scope.map(describeRegion).join(", ")}`] : [],
    brief.commitRequest ? [brief.commitRequest] : [],
  ]);
}

export function workPrompt(task: Task, brief: Brief): string {
  const { intent, open } = brief;
  const scope = Object.entries(modeDescriptions).flatMap(([mode, meaning]) => {
    const entries = task.scope.filter((entry) => entry.mode === mode);
    return entries.length > 0 ? [`${meaning}:`, ...entries.map((entry) => `- ${describeRegion(entry)}`)] : [];
  });
  const sections = [
    [intent],
    task.turns > 0 ? ["This task was begun earlier. The work so far is in this folder: go on from there."] : [],
    task.follows ? [`This follows up task ${task.follows}. This folder has ${task.target} as it is now.`] : [],
    task.parents?.length
      ? [`This folder also has the work of ${parentIds(task).join(", ")}, which has not landed yet. Build on it.`]
      : [],
    describeHistory(brief.history),
    ...describeNews(task, brief),
    describeHandOvers(task.handOvers),
    [`You are task ${task.id}, in a git worktree of your own, while other agents work on the same repository.`],
    [...scope, ...(open.length > 0 ? [`Open to every task: ${open.join(", ")}`] : [])],
    [
      ...(namesIn(task.scope).length > 0
        ? [
            "`file#name` is that declaration or key alone. In a source file you may also change the imports, and add new declarations.",
          ]
        : []),
      "Any other change is held for a person, and so is a file that you change first and ask for later.",
      'If you need another path, ask before you write: ambit widen -w PATH --why "REASON"',
      "If another task holds it, add --wait and end your turn when told to. You then go on with that task's work here.",
      "To bring newer work from the target into this folder, use Ambit's sync tool or: ambit sync",
      'If two intents truly exclude each other, do not choose. Run: ambit ask "QUESTION", and end your turn.',
      "Write nothing outside this folder. You need not commit: when you exit, your work is checked and landed.",
    ],
    brief.commitRequest ? [brief.commitRequest] : [],
  ];
  return paragraphs(sections);
}
