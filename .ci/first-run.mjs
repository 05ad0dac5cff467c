// Follows docs/first-run.md with the `ambit` on the PATH, in a new project below the current folder.
// It stops before the section that needs a real agent, which `npm run test:integration` covers.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const tutorial = readFileSync(new URL("../docs/first-run.md", import.meta.url), "utf8").split("## Use a real agent")[0];
const [first, ...commands] = [...tutorial.matchAll(/^```sh\n(.*?)\n```/gms)].flatMap(([, block]) => block.split("\n"));

const sh = (script) => execFileSync("sh", ["-ec", script], { encoding: "utf8" });

async function follow(command) {
  const child = spawn("sh", ["-c", `exec ${command}`], { stdio: ["ignore", "pipe", "pipe"] });
  const [said, ended] = [Promise.all([text(child.stdout), text(child.stderr)]), once(child, "close")];
  const [code] = await ended;
  // The task that writes an unclaimed file is held.
  const wanted = command.includes("--name stray") ? 11 : 0;
  assert.equal(code, wanted, `${command}\n${(await said).join("")}`);
}

/** A reader watches until both tasks have done their work, and presses Ctrl-C. */
async function watch(command) {
  const child = spawn("sh", ["-c", `exec ${command}`], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "close");
  let said = "";
  for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
    said += chunk;
    if (/two.*title/s.test(said)) break;
  }
  assert.match(said, /two.*title/s);
  child.stdout.resume();
  await follow("ambit wait");
  child.kill("SIGINT");
  await ended;
}

mkdirSync("my-project");
writeFileSync("my-project/package.json", JSON.stringify({ private: true, scripts: { test: "node --test" } }));
writeFileSync(
  "my-project/sum.test.js",
  'require("node:test")("adds", () => require("node:assert").equal(1 + 1, 2));\n',
);
sh("cd my-project; git init -q; git add -A; git commit -qm Start");

process.chdir(sh(`${first}; pwd`).trim());
for (const command of commands) await (command.includes("--watch") ? watch(command) : follow(command));
await follow("ambit trim stray");
await follow("ambit gc");

assert.equal(readFileSync("notes.txt", "utf8"), "Notes\none\ntwo\ntwo\nthree\n");
assert.equal(sh("git log --format=%s; git status --short"), "Add a line\nAdd a title\nAdd a line\nAdd notes\nStart\n");
