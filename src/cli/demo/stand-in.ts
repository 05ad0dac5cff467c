/** The agent with which a visitor starts tasks on the demo's board. It writes down what it is told, in its scope. */
export const standIn = String.raw`import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const ambit = (...args) => JSON.parse(execFileSync("ambit", [...args, "--json"], { encoding: "utf8" }));
const { pattern, symbols } = ambit("show").task.scope[0];
const wish = ambit("logs").entries.findLast(({ kind }) => kind === "person").text.replace(/\s+/g, " ").slice(0, 200);
const isFolder = statSync(pattern, { throwIfNoEntry: false })?.isDirectory();
const file = isFolder ? pattern + "/notes.md" : pattern.replace(/\*\*$/, "notes.md").replace(/\*+/g, "notes");

console.log("I am a stand-in, so I only write down what you ask for.");
for (const step of ["Reading " + file, "Thinking about: " + wish, "Editing " + file]) {
  await sleep(1500);
  console.log(step);
}
const comment = /\.m?js$/.test(file) ? "// " + wish : "- " + wish;
if (symbols) {
  const lines = readFileSync(file, "utf8").split("\n");
  const at = lines.findIndex((line) => line.includes(" " + symbols[0]));
  lines.splice(lines[at]?.endsWith("{") ? at + 1 : Math.max(0, at), 0, "  " + comment);
  writeFileSync(file, lines.join("\n"));
} else {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, comment + "\n");
}
console.log("Done: see " + file);
`;
