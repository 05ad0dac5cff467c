import { execFileSync, spawn, spawnSync } from "node:child_process";
import { openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { freePort, scratchPostgres } from "../test/support/postgres.js";
import type { Clone, Team } from "./world.js";

export interface JournalRow {
  seq: number | string;
  at: number | string;
  actor: string;
  subject: string;
  type: string;
  data: string;
}

/** A store, with the servers that it needs. */
export interface Backend {
  team?: Team;
  /** Absent where there is no server to restart. */
  restart?(): Promise<void>;
  /** All events, or those of one type. */
  journal(clone: Clone, type?: "supervisor.started" | "queue.taken"): Promise<JournalRow[]>;
  stop(): Promise<void>;
}

function queryOf(table: string, type?: string): string {
  return `select seq, at, actor, subject, type, data from ${table} ${type ? `where type = '${type}'` : ""} order by seq`;
}

export async function sqlite(): Promise<Backend> {
  return {
    async journal({ path }, type) {
      const db = new DatabaseSync(join(path, ".git", "ambit", "store.sqlite"), { readOnly: true });
      try {
        return db.prepare(queryOf("events", type)).all() as JournalRow[];
      } finally {
        db.close();
      }
    },
    async stop() {},
  };
}

/** Serves the remote with a git daemon. With a plain path, killing a push would also kill the receiving side. */
async function serveRemote(folder: string): Promise<{ url: string; stop(): void }> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const remote = join(folder, "remote.git");
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", remote], { env });
  // The checker reads the target's moves from the reflog.
  for (const setting of ["core.logAllRefUpdates true", "receive.autogc false", "daemon.receivepack true"])
    execFileSync("git", ["-C", remote, "config", ...setting.split(" ")], { env });
  const port = await freePort();
  const program = join(execFileSync("git", ["--exec-path"], { encoding: "utf8" }).trim(), "git-daemon");
  const flags = [
    "--listen=127.0.0.1",
    "--reuseaddr",
    `--port=${port}`,
    "--max-connections=0",
    "--export-all",
    `--base-path=${folder}`,
  ];
  const log = join(folder, "remote.log");
  const daemon = spawn(program, [...flags, remote], { env, stdio: ["ignore", "ignore", openSync(log, "w")] });
  const stop = () => void daemon.kill();
  process.once("exit", stop);
  const url = `git://127.0.0.1:${port}/remote.git`;
  while (spawnSync("git", ["ls-remote", url], { env }).status !== 0) {
    if (daemon.exitCode !== null) throw new Error(`git daemon did not start: ${readFileSync(log, "utf8")}`);
    await sleep(50);
  }
  return { url, stop };
}

export async function postgres(folder: string): Promise<Backend> {
  // One after the other, so that one cannot take the port that was chosen for the other.
  const remote = await serveRemote(folder);
  const server = await scratchPostgres({ max_connections: 200 });
  let restarts = 0;
  return {
    team: { store: server.url, remote: remote.url },
    // Two restarts in three are crashes. The longest outage is longer than every lease.
    async restart() {
      await server.stop({ crash: restarts % 3 !== 1 });
      await sleep([500, 3000, 1000, 12_000][restarts++ % 4]);
      await server.start();
    },
    journal: (_, type) => server.query(queryOf("ambit.events", type)),
    async stop() {
      remote.stop();
      await server.remove();
    },
  };
}
