import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { scratchPostgres } from "../../support/postgres.js";
import { scratchRepo } from "../../support/repo.js";

const folder = mkdtempSync(join(tmpdir(), "ambit-tls-"));
const servers = {};

// As at a hosting provider: only TLS is let in, and the certificate has a private authority and another name.
beforeAll(async () => {
  for (const name of ["server", "other"]) {
    const files = ["-keyout", `${name}.key`, "-out", `${name}.crt`];
    const args = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", `/CN=${name}.invalid`, ...files];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  }
  writeFileSync(
    join(folder, "hba"),
    "hostssl all all 127.0.0.1/32 scram-sha-256\nhost postgres all 127.0.0.1/32 trust\n",
  );
  chmodSync(folder, 0o755);
  if (process.getuid?.() === 0) chownSync(join(folder, "server.key"), 65534, 65534);
  const [hba_file, ssl_cert_file, ssl_key_file] = ["hba", "server.crt", "server.key"].map((it) => join(folder, it));
  servers.hosted = await scratchPostgres({ ssl: "on", hba_file, ssl_cert_file, ssl_key_file });
  const oldVersions = { ssl_min_protocol_version: "TLSv1", ssl_max_protocol_version: "TLSv1.1" };
  servers.dated = await scratchPostgres({ ssl: "on", ssl_cert_file, ssl_key_file, ...oldVersions });
  servers.plain = await scratchPostgres();
});

afterAll(async () => {
  for (const server of Object.values(servers)) await server.remove();
  rmSync(folder, { recursive: true });
});

async function status(server, query, env = {}) {
  const url = `${await servers[server].database()}?${query.replace("FOLDER", folder)}`;
  return scratchRepo().start(["status"], { env: { AMBIT_STORE: url, ...env } }).done;
}

test.each([
  ["hosted", "sslmode=require"],
  ["hosted", ""],
  ["hosted", "sslmode=allow"],
  ["hosted", "sslmode=no-verify"],
  ["hosted", "sslmode=verify-ca&sslrootcert=FOLDER/server.crt"],
  ["hosted", "", { PGSSLMODE: "require" }],
  ["plain", "sslmode=prefer"],
  ["dated", ""],
])("a %s database is reached with ?%s, as by psql (%j)", async (server, query, env = {}) => {
  expect(await status(server, query, env)).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  ["hosted", "sslmode=verify-full", /certificate is not trusted/],
  ["hosted", "ssl=true", /certificate is not trusted/],
  ["hosted", "sslmode=verify-full&sslrootcert=FOLDER/server.crt", /not trusted.*does not match/],
  ["hosted", "sslmode=require&sslrootcert=FOLDER/other.crt", /certificate is not trusted/],
  ["hosted", "sslmode=require&sslrootcert=system", /certificate is not trusted/],
  ["hosted", "sslmode=require&sslrootcert=FOLDER/missing", /sslrootcert cannot be read/],
  ["hosted", "sslmode=disable", /no encryption/],
  ["dated", "sslmode=require", /no TLS that both accept/],
  ["plain", "sslmode=require", /has no TLS/],
  ["plain", "sslmode=required", /"required" is not an sslmode/],
])("a %s database is refused with ?%s, and the cause is named", async (server, query, cause) => {
  expect(await status(server, query)).toMatchObject({
    error: { code: "bad-store" },
    message: expect.stringMatching(cause),
  });
});
