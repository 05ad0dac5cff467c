import { join } from "shlex";
import { isConflictCard } from "../model/card.js";
import { quoted } from "../model/describe.js";
import { type Subject, subjectKey } from "../model/resolution.js";
import type { Project } from "../workspace/project.js";
import { findTask } from "./find.js";
import { branchSubject } from "./resolve.js";

/** How a caller names what is in conflict. */
export type Named = { task: string } | { branch: string; into?: string };

export interface Editing {
  subject: Subject;
  title: string;
  card?: string;
  /** Why the editor must not touch it. */
  refusal?: string;
  /** How to resolve it in a terminal. */
  commands: string[];
}

export function editorPath(subject: Subject): string {
  const query: Record<string, string> =
    subject.kind === "task" ? { task: subject.task } : { branch: subject.branch, base: subject.base };
  return `/resolve/factory-conflicts?${new URLSearchParams(query)}`;
}

const byHand = "# Resolve each file, and `git add` it";

async function describe(project: Project, named: Named): Promise<Editing> {
  if ("task" in named) {
    const { id, intent, target, reconciliation } = await findTask(project, named.task);
    const enter = reconciliation ? join(["cd", reconciliation.workspace]) : `ambit land ${id}  # lays the conflict out`;
    return {
      subject: { kind: "task", task: id },
      title: `${id}, ${quoted(intent)}, conflicts with ${target}`,
      commands: [enter, "git status", byHand, `ambit land ${id}`],
    };
  }
  const subject = (await branchSubject(project, named.branch, named.into)) as Subject & { kind: "branch" };
  const { branch, base } = subject;
  return {
    subject,
    title: `${branch} conflicts with ${base}`,
    commands: [join(["git", "switch", branch]), join(["git", "merge", base]), byHand, "git commit"],
  };
}

export async function findEditing(project: Project, named: Named): Promise<Editing> {
  const editing = await describe(project, named);
  const card = (await project.store.openCards(subjectKey(editing.subject))).find(isConflictCard);
  return { ...editing, card: card?.id };
}
