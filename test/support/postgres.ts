import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { listFolder } from "../../src/base/files.js";

// Nothing here needs vitest, so the soak and the benchmarks use it too.

const nobody = { uid: 65534, gid: 65534 };

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Debian's, since PostgreSQL refuses root, and as nobody it could not read an installation in root's home. */
export function programs(): string {
  const [newest] = listFolder("/usr/lib/postgresql").sort((a, b) => Number(b) - Number(a));
  const folder = process.env.AMBIT_TEST_POSTGRES || `/usr/lib/postgresql/${newest}/bin`;
  if (existsSync(join(folder, "initdb"))) return folder;
  throw new Error("PostgreSQL is missing. Run .ci/services, or set AMBIT_TEST_POSTGRES to the folder that has initdb.");
}

/** A running server on loopback, with a password, in a scratch folder. `settings` are as in postgresql.conf. */
export async function scratchPostgres(settings: Record<string, string | number> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ambit-postgres-"));
  const isRoot = process.getuid?.() === 0;
  const [data, port, password] = [join(folder, "data"), await freePort(), `pw${Math.random().toString(36).slice(2)}`];
  writeFileSync(join(folder, "password"), password);
  chmodSync(join(folder, "password"), 0o644);
  if (isRoot) chownSync(folder, nobody.uid, nobody.gid);
  const options = { cwd: folder, env: { PATH: "/usr/bin:/bin", TZ: "GMT" }, ...(isRoot && nobody) };
  // A language's collation, as most servers have, under which "/" and "~" do not sort as bytes do.
  const locale = ["-E", "UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"];
  const access = ["-U", "ambit", "-A", "scram-sha-256", "--pwfile=password"];
  execFileSync(join(programs(), "initdb"), ["-D", data, "--no-sync", ...locale, ...access], {
    ...options,
    stdio: "pipe",
  });

  const urlOf = (database: string) => `postgres://ambit:${password}@127.0.0.1:${port}/${database}`;
  const flags = Object.entries({ port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings });
  let server: ReturnType<typeof spawn> | undefined;
  let databases = 0;
  const endWithUs = () => void server?.kill("SIGQUIT");
  process.once("exit", endWithUs);

  const postgres = {
    port,
    password,
    /** Of a database that is there from the start. */
    url: urlOf("postgres"),
    log: "",
    get pid() {
      return server?.pid;
    },

    async query(text: string, url = urlOf("postgres")) {
      const client = new pg.Client(url);
      await client.on("error", () => {}).connect();
      return (await client.query(text).finally(() => client.end())).rows;
    },
    /** Gives the URL of a new, empty database. */
    async database() {
      const name = `scratch_${++databases}`;
      await postgres.query(`create database ${name}`);
      return urlOf(name);
    },

    async start() {
      const args = ["-D", data, ...flags.flatMap(([name, value]) => ["-c", `${name}=${value}`])];
      const started = spawn(join(programs(), "postgres"), args, {
        ...options,
        stdio: ["ignore", "ignore", "pipe"],
      });
      server = started;
      started.stderr.on("data", (chunk) => {
        postgres.log = (postgres.log + chunk).slice(-20_000);
      });
      while (!(await postgres.query("select 1").catch(() => undefined))) {
        if (started.exitCode !== null) throw new Error(`PostgreSQL did not start:\n${postgres.log}`);
        await sleep(50);
      }
    },
    /** With `crash`, there is no checkpoint, and the next start recovers from the log. */
    async stop({ crash = false } = {}) {
      const running = server;
      server = undefined;
      if (running?.kill(crash ? "SIGQUIT" : "SIGINT")) await once(running, "exit");
    },
    async restart(how: { crash?: boolean } = {}) {
      await postgres.stop(how);
      await postgres.start();
    },
    async remove() {
      process.off("exit", endWithUs);
      await postgres.stop({ crash: true });
      await rm(folder, { recursive: true, force: true });
    },
  };
  await postgres.start();
  return postgres;
}
