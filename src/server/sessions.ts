// A browser that has signed in stays signed in when the server is restarted, though that makes a new token.

import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { attempt } from "../base/attempt.js";
import { readJson, writeJson } from "../base/files.js";

const keptMs = 7 * 86_400_000;
const maxSessions = 50;

interface Session {
  digest: string;
  until: number;
}

/** Only digests are stored, so the file lets nobody in. A change of AMBIT_TOKEN ends every session. */
export class Sessions {
  private readonly file: string;
  private readonly chosenToken = process.env.AMBIT_TOKEN ?? "";
  private sessions: Session[];

  constructor(stateDir: string) {
    this.file = join(stateDir, "browsers.json");
    this.sessions = this.stored();
  }

  private stored(): Session[] {
    const stored = readJson<Session[]>(this.file);
    return Array.isArray(stored) ? stored.filter((session) => session?.until > Date.now()) : [];
  }

  private digest(secret: string): string {
    return createHash("sha256").update(`${secret} ${this.chosenToken}`).digest("hex");
  }

  /** Returns the secret for the browser's cookie. */
  begin(): string {
    const secret = randomBytes(24).toString("base64url");
    const session = { digest: this.digest(secret), until: Date.now() + keptMs };
    this.sessions = [...this.sessions, session].slice(-maxSessions);
    // Another server may have added to the file.
    attempt(() => writeJson(this.file, [...this.stored(), session].slice(-maxSessions)));
    return secret;
  }

  has(secret: string | undefined): boolean {
    const digest = secret === undefined ? undefined : this.digest(secret);
    return this.sessions.some((session) => session.digest === digest && session.until > Date.now());
  }
}
