// Programs that the first caller starts, and that every later caller of the same user then joins. One that an agent
// happened to start may hold the user's own sessions, windows or builds.

import { basename } from "node:path";

const sessions = "tmux|screen|zellij|ssh|ssh-agent|gpg-agent|dbus-daemon";
const tools = "adb|sccache|watchman|bazel|mvnd|ollama|limactl|conmon|git-credential-cache--daemon";
const windows = "emacs|code|cursor|firefox|chrome|chromium";
/** Some rename themselves, as in `tmux: server` and `bazel(project)`. */
const program = new RegExp(`^(${sessions}|${tools}|${windows})(-bin|-esr|-browser)?($|[:( ])`, "i");
const javaDaemon = /\.(GradleDaemon|KotlinCompileDaemon)$/;

export function isSharedServer(argv: string[]): boolean {
  // A browser that a test drives is nobody else's.
  if (argv.some((word) => /(^| )--?headless/.test(word))) return false;
  const [first = ""] = argv[0]?.split(/:? /) ?? [];
  return [argv[0] ?? "", first].some((it) => program.test(basename(it))) || argv.some((word) => javaDaemon.test(word));
}
