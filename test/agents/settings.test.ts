import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { adapters } from "../../src/agents/adapters.js";
import { parseSettings } from "../../src/agents/settings/json-edit.js";
import { writeFiles } from "../support/repo.js";

const options = { ambit: ["ambit"], writable: "/state/work spaces", instructions: "Claim first." };

function checkoutWith(files) {
  const root = mkdtempSync(join(tmpdir(), "ambit-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFiles(root, files);
  const read = (name) => (statSync(join(root, name)).isFile() ? readFileSync(join(root, name), "utf8") : "folder");
  const contents = () => Object.fromEntries(readdirSync(root, { recursive: true }).map((name) => [name, read(name)]));
  return { root, read, contents };
}

const usersHook = '{"hooks": [{"type": "command", "command": "lint"}]}';
const cases = [
  ...[...adapters.keys()].map((name) => [name, {}]),
  [
    "claude",
    {
      ".claude/settings.local.json": `{"permissions":{"allow":["mcp__ambit"]},"hooks":{"Stop":[${usersHook}]}}`,
      ".mcp.json": '\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"db": { "command": "db" }\r\n\t}\r\n}\r\n',
    },
  ],
  ["claude", { ".mcp.json": '{ "mcpServers": { "ambit": { "command": "my-ambit" } } }' }],
  [
    "gemini",
    {
      ".gemini/settings.json": '// Ours\n{\n    "context": { "includeDirectories": ["x" /* why */] } // last\n}\n',
      "GEMINI.md": "# No final newline",
    },
  ],
  ["codex", { ".codex/config.toml": '# Ours\nmodel = "m" # why\n[[hooks.Stop]]\nhooks = []', "AGENTS.md": "# A\r\n" }],
  ["codex", { ".codex/config.toml": "[sandbox_workspace_write] # why\nnetwork_access = true\n" }],
  ["codex", { ".codex/config.toml": '[sandbox_workspace_write]\nwritable_roots = ["/x"]\n' }],
  ["opencode", { "CLAUDE.md": "# Rules\n", ".opencode/plugins/mine.js": "" }],
];

test.each(cases)(
  "installing %s into %j can be repeated, updates old paths, and is removed without a trace",
  (name, files) => {
    const { settings } = adapters.get(name);
    const { root, contents } = checkoutWith(files);
    const before = contents();
    expect(settings.remove(root).changed).toEqual([]);
    settings.install(root, { ambit: ["/stale/ambit"], writable: "/stale", instructions: "stale" });
    settings.install(root, options);
    expect(settings.install(root, options).changed).toEqual([]);

    const all = Object.values(contents()).join("\n");
    expect(all).not.toContain("stale");
    for (const wanted of [options.writable, options.instructions]) expect(all).toContain(wanted);
    for (const [file, text] of Object.entries(contents())) {
      if (file.endsWith(".json")) parseSettings(file, text.replace("\uFEFF", ""));
      if (file.endsWith(".toml"))
        expect(parse(text).sandbox_workspace_write.writable_roots).toContain(options.writable);
    }
    settings.remove(root);
    expect(contents()).toEqual(before);
  },
);

test.each([
  ["claude", { ".mcp.json": '{ "mcpServers": ' }],
  ["claude", { ".claude/settings.local.json": '{ "hooks": [] }' }],
  ["codex", { ".codex/config.toml": "model = " }],
  ["codex", { ".codex/config.toml": "hooks = { Stop = [] }" }],
  ["gemini", { "GEMINI.md": "<!-- ambit: begin, for gemini -->\nThe end was deleted." }],
  ["opencode", { ".opencode/plugins/ambit.js": "// Mine" }],
])("installing %s fails on %j, and changes no file", (name, files) => {
  const { root, contents } = checkoutWith(files);
  const before = contents();
  expect(() => adapters.get(name).settings.install(root, options)).toThrow(`${Object.keys(files)[0]} `);
  expect(contents()).toEqual(before);
});

test("instructions that two CLIs share appear once, and are removed with the last CLI", () => {
  const { root, read } = checkoutWith({ "AGENTS.md": "# Rules\n" });
  const [codex, opencode] = ["codex", "opencode"].map((name) => adapters.get(name).settings);
  for (const settings of [codex, opencode]) settings.install(root, options);
  expect(read("AGENTS.md").match(/Claim first/g)).toHaveLength(1);
  codex.remove(root);
  expect(read("AGENTS.md")).toContain("Claim first");
  opencode.remove(root);
  expect(read("AGENTS.md")).toBe("# Rules\n");
});
