import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";

/** What a resolver says of its own work. It can explain a change, and never decides what the plan was. */
export interface Account {
  adapted: { path: string; why: string }[];
  reasons: { path: string; why: string }[];
  question?: string;
}

/** Reads the marked lines of an agent's answer. `paths` are those that they could be about. */
export function readAccount(answer: string, paths: string[]): Account {
  const said = (mark: string) =>
    [...answer.matchAll(new RegExp(String.raw`^[-*\s]*AMBIT-${mark}:\**[ \t]*(\S.*)$`, "gm"))].map(([, text = ""]) =>
      text.trim(),
    );
  const longestFirst = paths.toSorted((a, b) => b.length - a.length);
  const aboutFiles = (mark: string) =>
    said(mark).flatMap((line) => {
      const text = line.replace(/^`([^`]*)`/, "$1");
      const path = longestFirst.find(
        (candidate) => text === candidate || text.startsWith(`${candidate}:`) || text.startsWith(`${candidate} `),
      );
      return path === undefined
        ? []
        : [{ path, why: shorten(redact(text.slice(path.length).replace(/^[:\s-]+/, "")), 300) }];
    });
  const [question] = said("QUESTION");
  return {
    adapted: aboutFiles("ADAPTED"),
    reasons: aboutFiles("DROPPED").filter(({ why }) => why),
    question: question && shorten(redact(question), 2000),
  };
}
