// Keeps the outcome of each POST that has an Idempotency-Key, so that a caller whose reply was lost can still get it.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { failureFrom } from "../api/exit-codes.js";
import { UserError } from "../base/errors.js";
import { listFolder, readJson, statOf, writeJson } from "../base/files.js";
import { redact } from "../base/redact.js";
import type { Outcome } from "../model/outcome.js";

const keptMs = 86_400_000;

export interface RunningAction {
  result: Promise<Outcome>;
  /** What the action is doing, if that may take long. */
  progress(): Promise<Outcome | undefined>;
}

function cutOff(): Outcome {
  return failureFrom(
    new UserError("interrupted", "The server stopped while it was doing this, so it may be done only in part.", [
      "All work is kept. Look at where things stand now, before you try again.",
    ]),
  );
}

export class Actions {
  private readonly folder: string;
  private readonly running = new Map<string, RunningAction>();

  constructor(stateDir: string) {
    this.folder = join(stateDir, "replies");
    for (const name of listFolder(this.folder)) {
      const file = join(this.folder, name);
      if ((statOf(file)?.mtimeMs ?? 0) < Date.now() - keptMs) rmSync(file, { force: true });
    }
  }

  private fileOf(key: string): string {
    if (/^[\w-]{16,100}$/.test(key)) return join(this.folder, `${key}.json`);
    throw new UserError("usage", "An Idempotency-Key must have 16 to 100 letters, digits, dashes or underscores.", [
      "Use a new UUID for each action.",
    ]);
  }

  find(key: string): RunningAction | undefined {
    const running = this.running.get(key);
    const stored = running ? undefined : readJson<Outcome>(this.fileOf(key));
    return stored ? { result: Promise.resolve(stored), progress: async () => undefined } : running;
  }

  /** Begins the action, unless one with this key has begun before. */
  once(key: string, begin: () => RunningAction): RunningAction {
    const known = this.find(key);
    if (known) return known;
    const file = this.fileOf(key);
    // This is what a later server finds if this one is killed.
    writeJson(file, cutOff());
    const action = begin();
    this.running.set(key, action);
    const withoutSecrets = (_: string, value: unknown) => (typeof value === "string" ? redact(value) : value);
    action.result
      .catch(failureFrom)
      .then((result) => {
        writeJson(file, JSON.parse(JSON.stringify(result, withoutSecrets)));
        this.running.delete(key);
      })
      // If the disk is full, the outcome stays in memory.
      .catch(() => {});
    return action;
  }
}
