import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { until } from "../../support/repo.js";
import { startRunner } from "./gitea-runner.js";
import { service } from "./services.js";

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** A real Gitea on loopback. `owner` owns its repositories, Ambit writes as `bot`, and `stranger` may only read. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), "ambit-gitea-"));
  const url = `http://127.0.0.1:${await freePort()}`;
  // Gitea refuses root, and nobody may enter root's home.
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  const user = nobody ? "nobody" : userInfo().username;
  const [program, config] = [join(folder, "gitea"), join(folder, "app.ini")];
  copyFileSync(service("gitea"), program);
  writeFileSync(
    config,
    `RUN_USER = ${user}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${new URL(url).port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
`,
  );
  if (nobody) for (const path of [folder, config]) chownSync(path, nobody.uid, nobody.gid);
  const options = {
    cwd: folder,
    env: { HOME: folder, USER: user, PATH: "/usr/bin:/bin", GIT_CONFIG_NOSYSTEM: "1" },
    ...nobody,
  };
  const gitea = (...args) =>
    execFileSync(program, ["-c", config, "-w", folder, ...args], { ...options, encoding: "utf8" });
  gitea("migrate");
  const tokens = {};
  for (const name of ["owner", "bot", "stranger"]) {
    const admin = `--admin=${name === "owner"}`;
    const said = gitea(
      "admin",
      "user",
      "create",
      admin,
      "--username",
      name,
      "--random-password",
      "--email",
      `${name}@example.test`,
      "--must-change-password=false",
      "--access-token",
    );
    tokens[name] = /\b[0-9a-f]{40}\b/.exec(said)[0];
  }
  const server = spawn(program, ["-c", config, "-w", folder, "web"], { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  await until(
    () =>
      fetch(`${url}/api/healthz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    "Gitea",
  );

  const send = (as, method, path, body = undefined) =>
    fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `token ${tokens[as]}`, "content-type": "application/json", connection: "close" },
      body: body && JSON.stringify(body),
    });
  async function api(as, method, path, body = undefined) {
    // Gitea works a push off in the background, and until then has no such branch, or says to try again.
    const response = await until(async () => {
      const answer = await send(as, method, path, body);
      return method === "POST" && [404, 405].includes(answer.status) ? undefined : answer;
    }, `${method} ${path}`);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  let made = 0;
  return {
    kind: "gitea",
    async stop() {
      server.kill("SIGKILL");
      await exited;
      await rm(folder, { recursive: true, force: true, maxRetries: 8 });
    },
    /** A private repository, so that git needs the token too. */
    async createRepo() {
      const name = `app${++made}`;
      const at = `/repos/owner/${name}`;
      await api("owner", "POST", "/user/repos", { name, private: true, default_branch: "main" });
      await api("owner", "PUT", `${at}/collaborators/bot`, { permission: "write" });
      await api("owner", "PUT", `${at}/collaborators/stranger`, { permission: "read" });
      const pushUrl = (as) => `${url.replace("//", `//${as}:${tokens[as]}@`)}/${as}/${name}.git`;
      const labels = (number) => api("owner", "GET", `${at}/issues/${number}/labels`);
      return {
        name: `owner/${name}`,
        token: tokens.bot,
        env: { GITEA_TOKEN: tokens.bot },
        ownerEnv: { GITEA_TOKEN: tokens.owner },
        config: "",
        /** For Ambit's clone, and with no credentials. */
        origin: `${url}/owner/${name}.git`,
        /** For the people around it. */
        pushUrl: pushUrl("owner"),
        /** Until it has worked the first push off, Gitea answers 404 for the pull requests. */
        untilFilled: () => until(async () => !(await api("owner", "GET", at)).empty),
        async fork() {
          await api("stranger", "POST", `${at}/forks`, {});
          return pushUrl("stranger");
        },
        deleteFork: () => api("stranger", "DELETE", `/repos/stranger/${name}`),
        openPull: async (branch, { title = branch, fork = false } = {}) =>
          (
            await api(fork ? "stranger" : "owner", "POST", `${at}/pulls`, {
              head: fork ? `stranger:${branch}` : branch,
              base: "main",
              title,
            })
          ).number,
        pull: (number) => api("owner", "GET", `${at}/pulls/${number}`),
        pullCount: async () =>
          Number((await send("owner", "GET", `${at}/pulls?state=all`)).headers.get("x-total-count")),
        merge: (number, method, { deleteBranch = false } = {}) =>
          api("owner", "POST", `${at}/pulls/${number}/merge`, { Do: method, delete_branch_after_merge: deleteBranch }),
        /** A moment later, Gitea moves the pull requests that are based on it to the default branch. */
        deleteBranch: (branch) => api("owner", "DELETE", `${at}/branches/${branch}`),
        baseOf: async (number) => (await api("owner", "GET", `${at}/pulls/${number}`)).base.ref,
        close: (number) => api("owner", "PATCH", `${at}/pulls/${number}`, { state: "closed" }),
        comments: async (number) =>
          (await api("owner", "GET", `${at}/issues/${number}/comments`)).map(({ body }) => body),
        comment: (as, number, body) => api(as, "POST", `${at}/issues/${number}/comments`, { body }),
        review: (as, number, kind, body, lines = []) =>
          api(as, "POST", `${at}/pulls/${number}/reviews`, {
            event: { comment: "COMMENT", approve: "APPROVED", change: "REQUEST_CHANGES", draft: "PENDING" }[kind],
            body,
            comments: lines.map(({ line, ...comment }) => ({ ...comment, new_position: line })),
          }),
        labels: async (number) => (await labels(number)).map((label) => label.name).sort(),
        /** A stranger has write access only for as long as that takes. */
        async removeLabel(as, number, label) {
          const { id } = (await labels(number)).find(({ name }) => name === label);
          const allow = (permission) =>
            as === "stranger" && api("owner", "PUT", `${at}/collaborators/stranger`, { permission });
          await allow("write");
          await api(as, "DELETE", `${at}/issues/${number}/labels/${id}`);
          await allow("read");
        },
        protect: (branch) => api("owner", "POST", `${at}/branch_protections`, { rule_name: branch }),
        /** As a person would, who picks them from the statuses of a pull request. */
        requireJobs: (branch, names) =>
          api("owner", "POST", `${at}/branch_protections`, {
            rule_name: branch,
            enable_push: true,
            enable_status_check: true,
            status_check_contexts: names.map((job) => `* / ${job} (pull_request)`),
          }),
        postStatus: (commit, status) => api("owner", "POST", `${at}/statuses/${commit}`, status),
        stateOf: async (commit) => (await api("owner", "GET", `${at}/commits/${commit}/status`)).state,
        async startCi(env) {
          const { token } = await api("owner", "POST", `${at}/actions/runners/registration-token`);
          return startRunner(url, token, pushUrl("owner"), env);
        },
        unprotect: (branch) => api("owner", "DELETE", `${at}/branch_protections/${branch}`),
        hook: (address, secret, events = ["push", "pull_request"]) =>
          api("owner", "POST", `${at}/hooks`, {
            type: "gitea",
            active: true,
            events,
            config: { url: address, content_type: "json", secret },
          }),
      };
    },
  };
}
