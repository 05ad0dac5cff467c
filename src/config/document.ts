import { closest, distance } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import * as z from "zod/mini";
import type { ErrorCode } from "../base/error-codes.js";
import { UserError } from "../base/errors.js";

type Issue = z.core.$ZodIssue;

/** A table that rejects unknown keys, and suggests the nearest known one. */
export function table<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== "unrecognized_keys") return "must be a table";
      const key = issue.keys[0] ?? "";
      const near = closest(key.toLowerCase(), known);
      const isNear = distance(key.toLowerCase(), near) <= Math.max(2, key.length / 2);
      return `has the unknown key "${key}". ${isNear ? `Did you mean "${near}"?` : `Its keys are ${known.join(", ")}.`}`;
    },
  });
}

export const text = z
  .string("must be text in quotes")
  .check(z.regex(/\S/, "must not be empty"), z.regex(/^[^\0]*$/, "must not contain a NUL"));

export const texts = z.array(text, 'must be a list, such as ["a", "b"]');

function describe(issue: Issue, at: PropertyKey[], file: string): string {
  const path = [...at, ...issue.path];
  if (issue.code === "invalid_union") {
    // Report the error of the union member whose type matches the value, since the user meant that one.
    const intended = issue.errors.flat().find((inner) => inner.code !== "invalid_type" || inner.path.length > 0);
    if (intended) return describe(intended, path, file);
  }
  const name = path.map((key) => (typeof key === "number" ? `[${key + 1}]` : `.${String(key)}`)).join("");
  return path.length > 0 ? `${file}: ${name.slice(1)} ${issue.message}` : `${file} ${issue.message}`;
}

/** Characters that are often copied from a web page by mistake, and are hard to see. */
const pasteMistakes = [
  { pattern: /[“”‘’]/, hint: 'Use straight quotes ("), not curly ones.' },
  { pattern: /\u00A0/, hint: "That line has a no-break space. Type a plain one in its place." },
  { pattern: /^\s*```/, hint: "Take out the lines of backticks." },
];

export function parseToml(source: string, file: string, code: ErrorCode): unknown {
  if (source.includes("\0") || source.includes("\uFFFD")) {
    throw new UserError(code, `${file} is not UTF-8 text.`, ["Save it with the UTF-8 encoding."]);
  }
  try {
    // Convert CRLF first. A multi-line string would keep its carriage returns, and a shell treats them as part of a
    // word.
    return parse(source.replaceAll("\r\n", "\n"));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = source.split("\n")[error.line - 1] ?? "";
    const hint = pasteMistakes.find(({ pattern }) => pattern.test(line))?.hint ?? "Fix that line, and try again.";
    throw new UserError(code, `${file} is not valid TOML, at line ${error.line}: ${cause}`, [hint]);
  }
}

export function validate<Schema extends z.core.$ZodType>(
  schema: Schema,
  value: unknown,
  file: string,
  code: ErrorCode,
): z.output<Schema> {
  const result = z.safeParse(schema, value);
  if (result.success) return result.data;
  // Report unknown keys first, because a misspelt key also causes a "missing key" error.
  const issues = result.error.issues.toSorted(
    (a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"),
  );
  const [first = "", ...others] = issues.slice(0, 6).map((issue) => describe(issue, [], file));
  throw new UserError(code, first, [...others, `Fix ${file}, and try again.`]);
}
