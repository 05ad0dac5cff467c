// Preloaded into commands, to make them believe that they run on another system or machine.

const childProcess = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const { basename } = require("node:path");

const { platform, hostname, node, refused = [], files = {} } = JSON.parse(process.env.TEST_FACTS ?? "{}");

if (platform) {
  // The addon must be the real system's.
  require("@photostructure/sqlite");
  Object.defineProperty(process, "platform", { value: platform });
  for (const name of ["readdirSync", "readFileSync", "readlinkSync"]) {
    const real = fs[name];
    fs[name] = (path, ...rest) => real(/^\/proc(\/|$)/.test(path) ? "/no/proc" : path, ...rest);
  }
}
if (hostname) os.hostname = () => hostname;
if (node) Object.defineProperty(process.versions, "node", { value: node });

const { spawnSync } = childProcess;
childProcess.spawnSync = (program, args, options) => {
  // On a busy machine, a stand-in must not be taken for one that hangs.
  if (!refused.includes(basename(program))) return spawnSync(program, args, { ...options, timeout: undefined });
  const error = Object.assign(new Error(`spawnSync ${program} EPERM`), { code: "EPERM" });
  return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
};

const { readFileSync } = fs;
fs.readFileSync = (path, options) => {
  if (!Object.hasOwn(files, path)) return readFileSync(path, options);
  return options ? files[path] : Buffer.from(files[path]);
};
