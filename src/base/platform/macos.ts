// Follows Apple's ps(1), lsof(8), mount(8) and ioreg(8). The other BSDs answer in the same forms, except for ioreg.

import { uptime } from "node:os";
import { attempt } from "../attempt.js";
import { isWithin } from "../files.js";
import { mountOf } from "./mounts.js";
import { isPidFree } from "./signals.js";
import type { ProcessFacts, System } from "./system.js";
import type { Ask } from "./tools.js";

/** Each has an -o of its own, because BSD's ps may take all that follows a "=" as the column's heading. */
const columns = ["pid", "ppid", "pgid", "state", "lstart"].flatMap((name) => ["-o", `${name}=`]);
const row = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w+ +\w+ +\d+ +[\d:]+ +\d{4}) *$/gm;

/** The time of the boot is worked out from the clock, and moves when the clock is set. */
const bootSlackMs = 60_000;

/** The writable volume is mounted here, and its folders also appear at the root. */
const dataVolume = "/System/Volumes/Data";

const escapes: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", "\\": "\\" };

/** lsof writes each byte that is not printable ASCII as an escape. */
function unescaped(name: string): string {
  return name.replace(/(?:\\x[\da-f]{2})+|\\([bfnrt\\])/gi, (all, letter?: string) =>
    letter ? (escapes[letter] ?? all) : Buffer.from(all.replaceAll("\\x", ""), "hex").toString(),
  );
}

/** One spelling for the several that name a folder. */
function plainPath(path: string): string {
  return (path.startsWith(`${dataVolume}/`) ? path.slice(dataVolume.length) : path).normalize("NFC");
}

export function macos(ask: Ask): System {
  function listed(selection: string[]): (ProcessFacts & { isZombie: boolean })[] {
    return [...(ask("ps", [...columns, ...selection])?.stdout ?? "").matchAll(row)].map(
      ([, pid, parent, group, state = "", started = ""]) => ({
        ...{ pid: Number(pid), parent: Number(parent), group: Number(group) },
        started: started.replace(/ +/g, " "),
        exiting: state.includes("E"),
        isZombie: state.startsWith("Z"),
      }),
    );
  }

  return {
    hardwareId: () =>
      /"IOPlatformUUID" = "([^"]+)"/.exec(ask("ioreg", ["-rd1", "-c", "IOPlatformExpertDevice"])?.stdout ?? "")?.[1],
    pidSpace: () => "",
    bootMark: () => "",
    isSinceBoot: (started) => Date.parse(`${started} UTC`) > Date.now() - (attempt(uptime) ?? 0) * 1000 - bootSlackMs,

    inspect(pid) {
      if (isPidFree(pid)) return "gone";
      const found = listed(["-p", String(pid)]).find((it) => it.pid === pid);
      // A ps that is refused says as little as one that finds nothing, so only the kernel's word counts.
      if (!found) return isPidFree(pid) ? "gone" : undefined;
      const { isZombie, ...facts } = found;
      return isZombie ? "gone" : facts;
    },
    commandOf(pid) {
      const answer = ask("ps", ["-ww", "-o", "args=", "-p", String(pid)]);
      return answer?.status === 0 && answer.stdout.trim() ? answer.stdout.trim().split(" ") : undefined;
    },
    wasStartedWith(pid, variable) {
      // -E puts the environment after the command, with spaces between the variables.
      const answer = ask("ps", ["-ww", "-E", "-o", "args=", "-p", String(pid)]);
      return answer?.status === 0 && answer.stdout.trim()
        ? `${answer.stdout.trim()} `.includes(` ${variable} `)
        : undefined;
    },
    membersOf(group) {
      const all = listed(["-A"]);
      return all.length > 0 ? all.filter((it) => it.group === group && !it.isZombie) : undefined;
    },
    standingIn(folder) {
      // Its status is 1 whenever some process could not be read, so only the output counts. Each line is one field.
      const records = ask("lsof", ["-w", "-n", "-P", "-d", "cwd", "-F", "pcn"])
        ?.stdout.split(/^p(?=\d+$)/m)
        .slice(1);
      if (!records?.length) return undefined;
      return records.flatMap((record) => {
        const [name, cwd] = [/^c(.*)/m, /^n(\/.*)/m].map((field) => field.exec(record)?.[1]);
        const isInside = cwd && isWithin(plainPath(folder), plainPath(unescaped(cwd)));
        return isInside ? { pid: Number.parseInt(record, 10), name } : [];
      });
    },
    isOpen(file) {
      const answer = ask("lsof", ["-w", "-n", "-P", "-F", "p", "--", file]);
      if (answer && /^p\d+$/m.test(answer.stdout)) return true;
      return answer?.status === 1 && !answer.stdout && !answer.stderr ? false : undefined;
    },

    fileSystemOf(path) {
      const lines = (ask("mount", [])?.stdout ?? "").matchAll(/^.+? on (\/.*) \(([^,()]+)(.*)\)$/gm);
      const mounts = [...lines].map(([, folder = "", type = "", flags = ""]) => ({
        folder: folder === dataVolume ? "/" : plainPath(folder),
        type,
        isNetwork: !flags.split(", ").includes("local"),
      }));
      return mountOf(mounts, plainPath(path));
    },
    notification(title, body) {
      const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
      return ["osascript", ...script.flatMap((line) => ["-e", line]), "--", title, body];
    },
    hasNamespaces: false,
  };
}
