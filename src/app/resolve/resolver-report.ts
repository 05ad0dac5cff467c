import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";

/** What a resolver reports about its own work. It can explain a change, but Ambit reads the plan from the files. */
export interface ResolverReport {
  adapted: { path: string; why: string }[];
  reasons: { path: string; why: string }[];
  question?: string;
}

/** Reads the `AMBIT-…:` lines of an agent's answer. `paths` are the files that those lines may name. */
export function readResolverReport(answer: string, paths: string[]): ResolverReport {
  const markedLines = (mark: string) =>
    [...answer.matchAll(new RegExp(String.raw`^[-*\s]*AMBIT-${mark}:\**[ \t]*(\S.*)$`, "gm"))].map(([, text = ""]) =>
      text.trim(),
    );
  const longestFirst = paths.toSorted((a, b) => b.length - a.length);
  const aboutFiles = (mark: string) =>
    markedLines(mark).flatMap((line) => {
      const text = line.replace(/^`([^`]*)`/, "$1");
      const path = longestFirst.find(
        (candidate) => text === candidate || text.startsWith(`${candidate}:`) || text.startsWith(`${candidate} `),
      );
      return path === undefined
        ? []
        : [{ path, why: shorten(redact(text.slice(path.length).replace(/^[:\s-]+/, "")), 300) }];
    });
  const [question] = markedLines("QUESTION");
  return {
    adapted: aboutFiles("ADAPTED"),
    reasons: aboutFiles("DROPPED").filter(({ why }) => why),
    question: question && shorten(redact(question), 2000),
  };
}
