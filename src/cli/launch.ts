import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { attempt } from "../base/attempt.js";

// The entry point of the `ambit` executable. Compiling the bundle takes a third of a short command's time, and Node 20
// has no compile cache. So this file caches V8's compiled code for each command after its first runs.

/** A hash of the bundle. The build defines it. */
declare const BUILD: string;

/** V8 compiles only what runs, and a first run may end early. So this many runs each add to the cache. */
const runsToCache = 3;

/** Runs the bundle with cached code. The cache only saves time, so an error in it must never fail a command. */
function runCached(file: string, command: string): void {
  const { XDG_CACHE_HOME, HOME } = process.env;
  const root = XDG_CACHE_HOME ? join(XDG_CACHE_HOME, "ambit") : HOME && join(HOME, ".cache", "ambit");
  const cache = root && join(root, BUILD, `${process.version}-${process.arch}-${command}`);
  const stored = cache ? attempt(() => readFileSync(cache)) : undefined;
  // The last byte counts the runs.
  const cachedData = stored?.subarray(0, -1);
  // The build writes the bundle as one function expression, in ASCII.
  const script = new Script(readFileSync(file, "latin1"), {
    filename: file,
    cachedData,
  });

  const runs = script.cachedDataRejected ? 0 : (stored?.at(-1) ?? 0);
  if (cache && runs < runsToCache) {
    const { cachedDataVersionTag } = require("node:v8") as typeof import("node:v8");
    const tag = cachedDataVersionTag();
    const save = () => {
      // Loading tree-sitter changes V8's flags, and V8 would reject code that was cached after such a change.
      if (cachedDataVersionTag() !== tag) return;
      mkdirSync(join(root, BUILD), { recursive: true, mode: 0o700 });
      for (const build of readdirSync(root))
        if (build !== BUILD && /^[0-9a-f]{16}$/.test(build)) rmSync(join(root, build), { recursive: true });
      writeFileSync(`${cache}.${process.pid}`, Buffer.concat([script.createCachedData(), Buffer.of(runs + 1)]));
      renameSync(`${cache}.${process.pid}`, cache);
    };
    process.once("exit", () => attempt(save));
  }
  script.runInThisContext()(require, file, __dirname);
}

function main([first, second]: string[]): void {
  if (first === "hook" && !second?.startsWith("-")) {
    const quick: typeof import("../hook/quick.js") = require(join(__dirname, "hook.cjs"));
    if (quick.answerQuickly(second)) return;
  }
  runCached(join(__dirname, "cli.cjs"), [first, second].find((word) => /^[a-z]{2,12}$/.test(word ?? "")) ?? "help");
}

main(process.argv.slice(2));
