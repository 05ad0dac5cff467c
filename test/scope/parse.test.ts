import { describe, expect, test } from "vitest";
import { UserError } from "../../src/base/errors.js";
import {
  MAX_EXPANSIONS,
  MAX_PATTERN_LENGTH,
  MAX_PATTERNS,
  parseScope,
  pathsToLookUp,
  type ScopeInput,
} from "../../src/scope/parse.js";
import { regionsOf, type Setting, scopeOf } from "./support.js";

const literal = (pattern: string) => ({ pattern, kind: "literal" });
const tree = (pattern: string) => ({ pattern, kind: "tree" });
const files = (pattern: string) => ({ pattern, kind: "files" });

function refusal(input: ScopeInput, setting?: Setting): UserError {
  try {
    scopeOf(input, setting);
  } catch (error) {
    if (error instanceof UserError && error.hints.length > 0) return error;
    throw error;
  }
  throw new Error("The scope was accepted.");
}

describe("files or a tree", () => {
  const tracked = { files: ["Makefile", "next.js/index.js", "src/a.ts", "vendor/lib.js"] };

  test.each([
    ["new.ts", [literal("new.ts")]],
    ["Makefile", [literal("Makefile")]],
    ["Dockerfile", [tree("Dockerfile")]],
    [".github", [tree(".github")]],
    [".env.local", [literal(".env.local")]],
    ["next.js", [tree("next.js/**")]],
    ["v1.2/", [tree("v1.2/**")]],
    ["vendor/lib.js/", [tree("vendor/lib.js")]],
    ["src/*", [tree("src/*")]],
    ["src/*.ts", [files("src/*.ts")]],
    ["{src,README.md}", [tree("src/**"), literal("README.md")]],
    ["a.{ts,{m,c}js}", [literal("a.ts"), literal("a.mjs"), literal("a.cjs")]],
    ["app/(shop)/[id]/page.tsx", [literal("app/(shop)/[id]/page.tsx")]],
  ])("%s", (pattern, expected) => {
    expect(regionsOf([pattern], tracked)).toEqual(expected);
  });

  test("src, src/ and src/** are one entry", () => {
    expect(regionsOf(["src", "src/", "src/**", "./src/**/"], tracked)).toEqual([tree("src/**")]);
  });
});

describe("where a pattern points", () => {
  test.each([
    ["", "./src//x/../a.ts", literal("src/a.ts")],
    ["", ".", tree("**")],
    ["", "/repo", tree("**")],
    ["pkg/a", ".", tree("pkg/a/**")],
    ["pkg/a", "../b/*.ts", files("pkg/b/*.ts")],
    ["pkg/a", "/repo/src/a.ts", literal("src/a.ts")],
    ["", "cafe\u0301.md", literal("caf\u00e9.md")],
    ["{a,b}/*", "x.ts", literal("{a,b}/*/x.ts")],
    ["{a,b}/*", "*.ts", files("\\{a,b\\}/\\*/*.ts")],
  ])("from %j, %s", (cwd, pattern, expected) => {
    expect(regionsOf([pattern], { cwd })).toEqual([expected]);
  });

  test("the root's own characters are never special", () => {
    expect(regionsOf(["/my{re*po/a.ts", "b.ts"], { root: "/my{re*po" })).toEqual([literal("a.ts"), literal("b.ts")]);
  });
});

describe("names with special characters", () => {
  const odd = {
    files: ["{{name}}/x.py", "{a,b}/Makefile", "un{closed.txt", "a*.ts", "a.ts#b", "docs/C#/x.md", "a\\b.c"],
  };

  test.each(odd.files)("the tracked file %s is claimed by typing its name", (name) => {
    expect(regionsOf([name], odd)).toEqual([literal(name)]);
  });

  test.each([
    ["{a,b}", [tree("\\{a,b\\}/**")]],
    ["{a,b}/*.py", [files("\\{a,b\\}/*.py")]],
    ["{a,b}/{Makefile,new.py}", [literal("{a,b}/Makefile"), literal("{a,b}/new.py")]],
    ["un{closed.txt#f", [{ ...literal("un{closed.txt"), symbols: ["f"] }]],
    ["{{untracked}}/y.py", [literal("{{untracked}}/y.py")]],
    ["new\\*\\{.ts", [literal("new*{.ts")]],
    ["\\!new.ts\\#x", [literal("!new.ts#x")]],
    ["docs/F#", [tree("docs/F#")]],
    ["notes#1.md", [literal("notes#1.md")]],
  ])("%s", (pattern, expected) => {
    expect(regionsOf([pattern], odd)).toEqual(expected);
  });

  test("a file that git tracks in NFD is found", () => {
    expect(regionsOf(["cafe\u0301"], { files: ["cafe\u0301"] })).toEqual([literal("caf\u00e9")]);
  });

  test("git is never asked about a path outside the work tree", () => {
    const asked = pathsToLookUp(["../x*", "/etc/x", "a\0b", "", "{a", "."], { root: "/repo", cwd: "" });
    expect(asked).toEqual(["{a"]);
  });
});

describe("symbols", () => {
  test("a PHP name may have its namespace", () => {
    expect(regionsOf(["Cart.php#\\App\\Cart::total"])).toEqual([
      { ...literal("Cart.php"), symbols: ["App.Cart.total"] },
    ]);
  });

  test("those of one file add up", () => {
    expect(regionsOf(["cart.ts#add", "cart.ts#{Cart.total,add}"])).toEqual([
      { ...literal("cart.ts"), symbols: ["add", "Cart.total"] },
    ]);
  });

  test("the whole file takes them in, in either order", () => {
    expect(regionsOf(["a.ts#f", "a.ts", "b.ts", "b.ts#f"])).toEqual([literal("a.ts"), literal("b.ts")]);
  });

  test("a tracked file needs no extension to have them", () => {
    expect(regionsOf(["bin/run#main"], { files: ["bin/run"] })).toEqual([{ ...literal("bin/run"), symbols: ["main"] }]);
  });
});

describe("exclusions", () => {
  test("go to the entries of their own mode that they overlap", () => {
    expect(scopeOf({ write: ["!src/gen.ts", "src/**", "docs/**"], read: ["**"] })).toEqual([
      { ...tree("src/**"), mode: "write", except: [literal("src/gen.ts")] },
      { ...tree("docs/**"), mode: "write" },
      { ...tree("**"), mode: "read" },
    ]);
  });

  test("may cancel one alternative of several", () => {
    expect(regionsOf(["{a,b}/**", "!a"])).toEqual([tree("b/**")]);
  });
});

describe("refusals", () => {
  test("no scope never means anything", () => {
    expect(refusal({}).code).toBe("no-scope");
    expect(refusal({ write: ["!src"] })).toMatchObject({ code: "no-scope", message: expect.stringContaining("!src") });
    expect(regionsOf([])).toEqual([]);
  });

  test.each(["..", "../x", "a/../../x", "/etc/x", "/repository/x", "{src,../x}", ".{.,a}/x", "{,a}/x", "~/x"])(
    "%s is outside the repository",
    (pattern) => {
      const message = `The pattern "${pattern}" is outside the repository.`;
      expect(refusal({ write: [pattern] })).toMatchObject({ code: "bad-pattern", message });
    },
  );

  test.each(["src/{a,b", "src/a}", "}{", "{a,{b}"])("%s has unbalanced braces", (pattern) => {
    const message = `The pattern "${pattern}" has unbalanced braces.`;
    expect(refusal({ write: [pattern] })).toMatchObject({ code: "bad-pattern", message });
  });

  test.each([
    [[""], "is empty"],
    [["src", "!"], "is empty"],
    [["{src,}"], "empty alternative"],
    [[".git/config"], "inside .git"],
    [["sub/.GIT"], "inside .git"],
    [["a\0b"], '"a\\x00b" contains a control character'],
    [["src\\a.ts"], "Windows separator"],
    [["src\\*.ts"], "Windows separator"],
    [["**/../a.ts"], "after a wildcard"],
    [["src/*.ts#f"], "single file"],
    [["src#f"], "single file"],
    [["a.ts#"], "no symbol name"],
    [["src/*.ts", "!src"], '"src/*.ts" is completely excluded'],
  ])("%j: %s", (write, cause) => {
    expect(refusal({ write }, { files: ["src/a.ts"] })).toMatchObject({
      code: "bad-pattern",
      message: expect.stringContaining(cause),
    });
  });
});

describe("limits", () => {
  const many = (count: number, pattern: (index: number) => string) =>
    Array.from({ length: count }, (_, i) => pattern(i));

  test("a scope at each limit is accepted", () => {
    expect(scopeOf({ write: many(MAX_PATTERNS, (i) => `f${i}.ts`) })).toHaveLength(MAX_PATTERNS);
    expect(scopeOf({ write: ["a".repeat(MAX_PATTERN_LENGTH)] })).toHaveLength(1);
    expect(scopeOf({ write: ["{a,b}".repeat(8)] })).toHaveLength(MAX_EXPANSIONS);
  });

  test.each<[string, ScopeInput]>([
    ["patterns, over all modes", { write: many(MAX_PATTERNS, (i) => `f${i}`), read: ["x"] }],
    ["characters", { write: ["a".repeat(MAX_PATTERN_LENGTH + 1)] }],
    ["expansions, which are counted and never built", { write: ["{a,b}".repeat(200)] }],
    ["expansions in all", { write: many(20, (i) => i + "{a,b}".repeat(8)) }],
    ["exclusions", { write: [...many(200, (i) => `d${i}`), ...many(200, (i) => `!**/f${i}.ts`)] }],
  ])("too many %s", (_, input) => {
    expect(refusal(input).code).toBe("limit");
    expect(() => parseScope(input, { root: "/repo", cwd: "" }, new Map())).toThrow("the limit is");
  });
});
