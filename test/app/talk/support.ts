import { noted } from "../../support/queue.js";
import { until } from "../../support/repo.js";
import { backgroundRepo } from "../background/support.js";

/** The check waits for the cue `go` once, if it finds the cue `hold`. */
const check = '#!/bin/sh\nif rm "$CUES/hold" 2>/dev/null; then touch "$CUES/checking"; await-cue go; fi\n';

/**
 * An agent that keeps each prompt, and then runs `script` with the number of its turn in `$turn`. It ends by
 * writing that number to a.txt.
 */
export const listener = (script = "") =>
  `echo . >> "$CUES/turns"; turn=$(($(wc -l < "$CUES/turns"))); cat > "$CUES/prompt-$turn"; touch "$CUES/turn-$turn"
   ${script}
   echo $turn > a.txt`;

export function talkRepo(config = "") {
  const repo = backgroundRepo("", { check, "ambit.toml": `${config}\n[checks]\ntest = "./check"\n` });
  return Object.assign(repo, {
    prompt: (turn) => repo.read(`prompt-${turn}`, repo.cues),
    turns: () => noted(repo, "turns").length,
    /** Starts the task `job` in the background. */
    listen: (script?, flags = []) => repo.begin("job", ["-w", "a.txt", ...flags], listener(script)),
    /** Runs the task `job` in the foreground. */
    listenHere: (script?, flags = []) => repo.run("Edit", ["--name", "job", "-w", "a.txt", ...flags], listener(script)),
    tell: (message) => repo.ambit("tell", "job", message),
    awaitEvent: (type, count = 1) => until(async () => (await repo.events(type)).length >= count, type),
  });
}
