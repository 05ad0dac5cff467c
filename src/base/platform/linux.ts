import { readdirSync, readFileSync, readlinkSync, statfsSync } from "node:fs";
import { attempt } from "../attempt.js";
import { isWithin } from "../files.js";
import { once } from "../once.js";
import { mountOf } from "./mounts.js";
import { isPidFree } from "./signals.js";
import type { FileSystem, System } from "./system.js";

// Any read can fail: the process has ended, it belongs to another user, or a sandbox hides /proc.
const read = (path: string) => attempt(() => readFileSync(path, "utf8"));
const linkAt = (path: string) => attempt(() => readlinkSync(path));

/** Linux sets this flag as a process begins to exit. It closes its files before it becomes a zombie. */
const exitingFlag = 0x4;

const bootMark = once(() => `${read("/proc/sys/kernel/random/boot_id")?.slice(0, 8)}/`);

const inspect: System["inspect"] = (pid) => {
  const stat = read(`/proc/${pid}/stat`);
  if (!stat) return isPidFree(pid) ? "gone" : undefined;
  // The command's name, in parentheses, may itself contain spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (fields[0] === "Z") return "gone";
  const exiting = (Number(fields[6]) & exitingFlag) !== 0;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), started: bootMark() + fields[19], exiting };
};

function allPids(): number[] | undefined {
  const pids = attempt(() => readdirSync("/proc").map(Number).filter(Number.isInteger));
  return pids?.length ? pids : undefined;
}

/** Those of virtual machines count too, because the host and the guest do not share locks or mapped memory. */
const networkTypes =
  /^(nfs4?|cifs|smb3|smbfs|ncpfs|afs|coda|ceph|lustre|gpfs|beegfs|9p|virtiofs|vboxsf|prl_fs|fuse\.(sshfs|glusterfs|ceph-fuse|rclone|s3fs|gcsfuse|juicefs|grpcfuse|vmhgfs-fuse|gvfsd-fuse))$/;

/** From statfs(2). The table of mounts is needed for the rest, such as those that all have FUSE's number. */
const networkMagic: Record<number, string> = { 26985: "nfs", 20859: "smbfs", 4283649346: "cifs", 4266872130: "smb3" };

function fileSystemOf(path: string): FileSystem | undefined {
  const type = networkMagic[attempt(() => statfsSync(path).type) ?? 0];
  if (type) return { type, isNetwork: true };
  const mounts = [...(read("/proc/self/mounts") ?? "").matchAll(/^\S+ (\S+) (\S+)/gm)].map(
    ([, folder = "", type = ""]) => ({
      folder: folder.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
      type,
      isNetwork: networkTypes.test(type),
    }),
  );
  return mountOf(mounts, path);
}

export const linux: System = {
  hardwareId: () => (read("/etc/machine-id") || read("/var/lib/dbus/machine-id"))?.trim() || undefined,
  pidSpace: once(() => linkAt("/proc/self/ns/pid") ?? "pid:[unknown]"),
  bootMark,
  isSinceBoot: (started) => started.startsWith(bootMark()),

  inspect,
  commandOf: (pid) => read(`/proc/${pid}/cmdline`)?.replace(/\0$/, "").split("\0"),
  wasStartedWith: (pid, variable) => read(`/proc/${pid}/environ`)?.split("\0").includes(variable),
  membersOf: (group) =>
    allPids()?.flatMap((pid) => {
      const facts = inspect(pid);
      return typeof facts === "object" && facts.group === group ? facts : [];
    }),
  standingIn: (folder) =>
    allPids()?.flatMap((pid) => {
      const cwd = linkAt(`/proc/${pid}/cwd`);
      return cwd && isWithin(folder, cwd) ? { pid } : [];
    }),
  isOpen: (file) =>
    allPids()?.some((pid) =>
      attempt(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) => linkAt(`/proc/${pid}/fd/${fd}`) === file),
    ),

  fileSystemOf,
  notification(title, body) {
    // notify-send reads backslash escapes in the body, and the desktop reads markup.
    const plain = body
      .replaceAll("\\", "\\\\")
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;");
    return ["notify-send", "--app-name=Ambit", "--", title, plain];
  },
  // Only GNU's tail watches its output. Any other refuses the flag and ends at once, which does no harm.
  pipeWatcher: ["tail", "-f", `--pid=${process.pid}`, "/dev/null"],
  hasNamespaces: true,
};
