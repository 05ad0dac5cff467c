// Programs that answer as Apple's manual pages say, from what Linux knows. They refuse every flag that macOS lacks.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import { writeFiles } from "../../support/repo.js";

export const isLinux = process.platform === "linux";

const ps = `#!/bin/sh
usage() { echo "ps: illegal option -- $1" >&2; exit 1; }
columns= selection=
while [ $# -gt 0 ]; do
  case $1 in
    -ww) ;;
    -E) columns="e $columns" ;;
    -A) selection=-A ;;
    -p) shift; selection="-p $1" ;;
    -o) shift; case $1 in pid= | ppid= | pgid= | lstart= | args=) columns="$columns -o $1" ;;
      state=) columns="$columns -o stat=" ;; *) usage "$1" ;; esac ;;
    *) usage "$1" ;;
  esac
  shift
done
out=$('${which.sync("ps")}' -ww $columns $selection) || exit 1
# A start time is padded to the width of its column.
printf '%s\\n' "$out" | sed 's/\\(:[0-9][0-9] [0-9]\\{4\\}\\)$/\\1    /'
`;

const lsof = String.raw`#!/bin/sh
case $* in
  "-w -n -P -d cwd -F pcn")
    ls -ld --quoting-style=escape /proc/[0-9]*/cwd 2>/dev/null | awk '/ -> / {
      split(substr($0, index($0, "/proc/")), part, "/"); name = substr($0, index($0, " -> ") + 4); gsub(/\\ /, " ", name)
      shown = ""
      while (match(name, /\\[0-7][0-7][0-7]/)) {
        byte = substr(name, RSTART + 1, 1) * 64 + substr(name, RSTART + 2, 1) * 8 + substr(name, RSTART + 3, 1)
        shown = shown substr(name, 1, RSTART - 1) sprintf("\\x%02x", byte); name = substr(name, RSTART + 4)
      }
      printf "p%s\ncprogram\nfcwd\nn%s\n", part[3], shown name }'
    exit 1 ;;
  "-w -n -P -F p -- "*)
    find /proc/[0-9]*/fd -lname "$7" 2>/dev/null | awk -F/ '{ printf "p%s\nf%s\n", $3, $5 } END { exit NR == 0 }' ;;
  *) echo "lsof: illegal option" >&2; exit 1 ;;
esac
`;

export const mountTable = `/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
devfs on /dev (devfs, local, nobrowse)
/dev/disk3s5 on /System/Volumes/Data (apfs, local, journaled, nobrowse, protect, root data)
map auto_home on /System/Volumes/Data/home (autofs, automounted, nobrowse)
//ann@files._smb._tcp.local/Team%20(old) on /Volumes/Team (old) (smbfs, nodev, nosuid, mounted by ann)
files:/export/ann on /System/Volumes/Data/home/ann (nfs, nodev, nosuid, automounted, nobrowse)
`;

export const printing = (text: string) => `#!/bin/sh\ncat <<'END'\n${text}END\n`;

const ioreg = `#!/bin/sh
cat <<END
+-o J314sAP  <class IOPlatformExpertDevice, id 0x100000221, registered, matched, active, busy 0 (412 ms), retain 35>
    {
      "IOPlatformSerialNumber" = "X0X0X0X0X0"
      "IOPlatformUUID" = "\${TEST_HARDWARE:-6F1C2A40-0000-5000-8000-0123456789AB}"
    }
END
`;

/** On a Mac, its own programs answer. */
export const bsdTools = isLinux
  ? { ps, lsof, ioreg, mount: printing("/dev/disk1s1 on / (apfs, local, journaled)\n") }
  : {};

export const toolNames = ["ps", "lsof", "ioreg", "mount"];

/** The environment in which commands believe what `pretend.cjs` tells them, and find these programs first. */
export function pretending(repo, facts: Record<string, unknown>, tools: Record<string, string> = {}) {
  const folder = join(repo.sandbox, "tools");
  writeFiles(folder, tools);
  return {
    NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("pretend.cjs", import.meta.url)))}`,
    TEST_FACTS: JSON.stringify(facts),
    ...(Object.keys(tools).length > 0 && { PATH: `${folder}:${repo.env.PATH}` }),
  };
}
