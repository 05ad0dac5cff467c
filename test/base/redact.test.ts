import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Redactor, redact } from "../../src/base/redact.js";

afterEach(() => vi.unstubAllEnvs());

// Keys are put together here, so that no secret scanner finds one in this file.
const noise = (length: number) => "aB3xY7kQ9mZ2".repeat(Math.ceil(length / 12)).slice(0, length);
const anthropic = `sk-ant-api03-${noise(90)}`;
const edge = (side: string) => `-----${side} RSA PRIVATE KEY-----`;
const pem = [edge("BEGIN"), noise(64), noise(64), "aB3xYQ==", edge("END")].join("\n");

describe("redact", () => {
  test.each([
    anthropic,
    `sk-proj-${noise(40)}_-${noise(40)}`,
    `sk-${noise(48)}`,
    `ghp_${noise(36)}`,
    `github_pat_${noise(22)}_${noise(59)}`,
    `glpat-${noise(20)}`,
    `AKIA${noise(16).toUpperCase()}`,
    `AIza${noise(35)}`,
    `xoxb-1234567890-${noise(24)}`,
    `sk_live_${noise(24)}`,
    `npm_${noise(36)}`,
    `eyJ${noise(17)}.eyJ${noise(40)}.${noise(43)}`,
  ])("takes out key shape %#", (key) => {
    expect(redact(`Use "${key}" for this.\n`)).toBe('Use "[redacted]" for this.\n');
  });

  test.each([
    "Authorization: Bearer §",
    '"authorization": "Basic §"',
    "postgres://app:§@localhost/db",
    "redis://:§@localhost",
    "export SOME_API_KEY=§ && run",
    'DB_PASSWORD="§"',
    "aws_secret_access_key = §",
    '{"apiKey": "§", "id": 1}',
    '{\\"client_secret\\":\\"§\\"}',
    "run --token=§",
    "/callback?access_token=§&page=2",
    "env: API_KEY=§",
  ])("takes the secret out of %s", (text) => {
    expect(redact(text.replace("§", noise(24)))).toBe(text.replace("§", "[redacted]"));
  });

  test.each(["\x1b[1;31m§\x1b[0m", '"one\\n§"', "a%3D§"])("finds a key in %j", (text) => {
    expect(redact(text.replace("§", anthropic))).toBe(text.replace("§", "[redacted]"));
  });

  test.each([
    "Rotate the API key: remember that the password is hashed. Bearer authentication follows.",
    "src/sk-learn-adapter.ts and src/task-runner-with-a-very-long-name-2.ts",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "cache key: 3f786850e387550fdab836ed7e6dc881de23001b",
    "const token = readToken();",
    "const token = base64Token; secret = config.oauth2.secret",
    "password: z.string(), apiKey: process.env.API_KEY",
    "API_KEY=$OTHER_API_KEY TOKEN=********",
    "SSH_KEY=/home/me/.ssh/id_rsa TOKEN_URL=https://example.com/token MONKEY=capuchin1",
    "max_tokens=10000000",
    "src/token.ts:12:3 tests/secret:test_rotates_2_keys",
    "http://localhost:3000/@me and git@example.com:a/b.git",
    "npm_config_global_prefix",
  ])("leaves alone: %s", (text) => {
    expect(redact(text)).toBe(text);
  });

  test("takes out the values of secret variables, but not paths, switches or short ones", () => {
    vi.stubEnv("MY_SERVICE_TOKEN", "plain (words)+");
    vi.stubEnv("PGPASSWORD", "plain (words)+ and more");
    vi.stubEnv("MY_CREDENTIALS", "/home/me/account.json");
    vi.stubEnv("MY_KEY_CHECK", "disabled");
    vi.stubEnv("MY_SECRET", "short");
    vi.stubEnv("KEYBOARD", "colemak-dh");
    const harmless = "/home/me/account.json disabled short colemak-dh";
    expect(redact(`plain (words)+ and more, plain (words)+ ${harmless}`)).toBe(`[redacted], [redacted] ${harmless}`);
  });

  test("takes out a private key, and keeps its line breaks", () => {
    expect(redact(`Use "${pem}" for this.`)).toBe('Use "[redacted]\n\n\n\n" for this.');
  });

  test("takes out a private key that is quoted on one line, encrypted, or prefixed line by line", () => {
    expect(redact(JSON.stringify({ pem }))).toBe('{"pem":"[redacted]"}');
    expect(redact(pem.replace("\n", "\nProc-Type: 4,ENCRYPTED\n\n"))).not.toContain("aB3x");
    expect(redact(pem.replace(/^/gm, "[web 1] log: "))).not.toContain("aB3x");
  });

  test("a private key's header alone does not swallow what follows", () => {
    expect(redact(`${edge("BEGIN")}\n${noise(64)}\n3 tests failed\nok\n`)).toBe("[redacted]\n\n3 tests failed\nok\n");
    expect(redact(`Files start with ${edge("BEGIN")} in that case.`)).toBe("Files start with [redacted] in that case.");
  });

  // A quadratic search would not finish any of these.
  test.each(["a", "eyJ", "sk-", "sk-ant-", "://a:", "key=", "token:a", "Bearer ", "%20eyJ", " ", edge("BEGIN")])(
    "copes with a megabyte of %j",
    (piece) => {
      expect(redact(`${piece.repeat(1_000_000 / piece.length)}\nthe end`)).toMatch(/the end$/);
    },
  );
});

describe("Redactor", () => {
  function streamed(chunks: string[]): string {
    const redactor = new Redactor();
    return chunks.map((chunk) => redactor.push(chunk)).join("") + redactor.end();
  }

  test("gives back complete lines only", () => {
    const redactor = new Redactor();
    expect(["one", " two\n10%\r20", "%"].map((chunk) => redactor.push(chunk))).toEqual(["", "one two\n10%\r", ""]);
    expect(redactor.end()).toBe("20%");
  });

  test("gives the same text wherever the chunks are cut", () => {
    const text = `start ${anthropic}\r\n${pem}\n${pem.replaceAll("\n", "\r\n")}\r\nAPI_KEY=${noise(20)}\rthe end`;
    expect(redact(text)).not.toContain("aB3x");
    const property = fc.property(fc.array(fc.nat(text.length), { maxLength: 40, size: "max" }), (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      expect(streamed(edges.map((start, index) => text.slice(start, edges[index + 1])))).toBe(redact(text));
    });
    fc.assert(property, { seed: 11, numRuns: 300 });
  });

  test("lets go of an endless line without cutting a key in two", () => {
    const line = `😀 ${anthropic} `.repeat(20_000);
    const redactor = new Redactor();
    let output = "";
    for (let start = 0; start < line.length; start += 4099) output += redactor.push(line.slice(start, start + 4099));
    const rest = redactor.end();
    expect(rest.length).toBeLessThan(line.length / 8);
    expect(output + rest === "😀 [redacted] ".repeat(20_000)).toBe(true);
  });
});
