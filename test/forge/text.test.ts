import fc from "fast-check";
import { expect, test } from "vitest";
import { readComment, writeComment } from "../../src/app/cards/pull-comment.js";
import { parseConfig } from "../../src/config/parse.js";
import { apiOf } from "../../src/forge/github.js";
import { codeBlock, inlineCode } from "../../src/forge/markdown.js";
import { pullBody, withOwnPart } from "../../src/forge/pull-text.js";
import { findSite, parseRemote } from "../../src/forge/site.js";
import { scratchRepo } from "../support/repo.js";

test.each([
  ["git@github.com:acme/shop.git", "https://github.com"],
  ["https://x:secret@GitHub.com/acme/shop/", "https://github.com"],
  ["ssh://git@ssh.github.com:443/acme/shop.git", "https://github.com"],
  ["ssh://git@git.example.com:2222/acme/shop.git", "https://git.example.com"],
  ["http://example.com:3000/forge/acme/shop.git", "http://example.com:3000/forge"],
])("%s is acme/shop at %s", (remote, url) => {
  expect(parseRemote(remote)).toEqual({ url, repo: "acme/shop" });
});

test("a folder does not point to a forge, and `[forge]` goes before the remote", async () => {
  const settings = new Map([
    ["remote.origin.url", "/srv/git/acme/shop.git"],
    ["remote.up.url", "git@github.com:acme/shop"],
  ]);
  const site = (toml) => findSite(settings, parseConfig(toml).forge);
  await expect(site("")).rejects.toMatchObject({ code: "no-forge" });
  expect(apiOf(await site('[forge]\nremote = "up"'))).toBe("https://api.github.com");
  expect(await site('[forge]\nkind = "forgejo"\nurl = "https://example.com/"\nrepo = "a/b"')).toEqual({
    kind: "gitea",
    url: "https://example.com",
    owner: "a",
    name: "b",
    remote: "origin",
  });
  expect(() => parseConfig('[forge]\nurl = "https://me:secret@example.com"')).toThrow("with no password");
});

const hostile = fc
  .array(fc.constantFrom("`", "```", "\n", "\r", " ", "@owner", "<b>", "-->", "~~~", "\\"), { maxLength: 30 })
  .map((parts) => parts.join(""));

test("no text can end the code that it is put in", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const runs = (markdown) => markdown.match(/`+/g).map(({ length }) => length);
      for (const markdown of [inlineCode(text), codeBlock(text)]) {
        const [open, ...rest] = runs(markdown);
        expect(rest.findIndex((length) => length >= open)).toBe(rest.length - 1);
      }
      expect(inlineCode(text)).not.toMatch(/[\r\n]/);
    }),
    { seed: 7 },
  );
});

test("a comment gives its card's state back, stays within GitHub's limit, and is not taken from a quote", () => {
  const [head, site] = ["a".repeat(40), { url: "https://example.com", owner: "a", name: "b" }];
  const choices = Array.from({ length: 5000 }, (_, hunk) => ({ path: `--> @owner/${hunk}`, hunk, strategy: "mix" }));
  const attempts = [1, 2, 3, 4, 5].map((number) => ({
    number,
    head,
    incoming: head,
    choices,
    failed: "tests",
    output: "private",
  }));
  const block = { reason: "question", note: "x".repeat(100_000) };
  const card = {
    id: "K-abc123",
    question: { subject: { base: "main" } },
    resolution: { round: 2, attempts, block, cleared: head },
  };
  const body = writeComment(site, card);
  expect(body.length).toBeLessThan(65_536);
  expect(readComment(body.replaceAll("\n", "\r\n"))).toMatchObject({
    card: card.id,
    round: 2,
    cleared: head,
    block: { reason: "question" },
    attempts: { length: 5 },
  });
  expect(JSON.stringify(readComment(body))).not.toContain("private");
  expect([readComment(`> ${body}`), readComment("<!-- ambit-card e30= -->")]).toEqual([undefined, undefined]);
});

test("the workflow takes no text of a pull request's, and never replaces the user's own", async () => {
  const repo = scratchRepo({ "ambit.toml": '[agents."a; b"]\ncommand = "x"\n' });
  const path = ".github/workflows/conflict-fix.yml";
  for (const flags of [[], ["--agent", "a; b"]])
    expect((await repo.ambit("init", "--workflow", ...flags)).error.code).toBe("no-agent");
  await repo.ambit("init", "--workflow", "--agent", "codex");
  expect(repo.read(path)).toContain("ambit worker --poll --once --skip-forks --agent codex ");
  expect(repo.read(path)).not.toMatch(/event\.pull_request|head_ref/);
  repo.write({ [path]: "mine" });
  expect([(await repo.ambit("init", "--workflow", "--agent", "codex")).outcome, repo.read(path)]).toEqual([
    "unchanged",
    "mine",
  ]);
});

test("`--land pr` with no remote is refused before an agent starts", async () => {
  const repo = scratchRepo();
  const result = await repo.run("Edit", ["--land", "pr", "-w", "README.md"], 'touch "$CUES/ran"').done;
  expect([result.code, result.error.code, repo.hasCue("ran")]).toEqual([2, "no-forge", false]);
});

test("renewing a description keeps what people wrote around Ambit's part", () => {
  const part = (intent) => pullBody({ id: "t-abc123", intent, handOvers: [], scope: [], holder: "me" }, [], "a commit");
  const [first, second] = [part("Quote <!-- /ambit-task --> here"), part("$& again")];
  expect(withOwnPart(`Before\n${first}\nAfter`, second)).toBe(`Before\n${second}\nAfter`);
  expect(withOwnPart("All mine", second)).toBe(`All mine\n\n${second}`);
});
