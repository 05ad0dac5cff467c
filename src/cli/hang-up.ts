import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { statOf } from "../base/files.js";

function writesToNohupFile(): boolean {
  const [file, stdout] = [statOf("nohup.out"), fstatSync(1)];
  return file?.ino === stdout.ino && file.dev === stdout.dev;
}

/**
 * Whether the command must go on when its terminal closes. Ask at the start: a closed terminal is no terminal.
 *
 * `nohup` sets SIGHUP to be ignored, but Node resets that before any script runs. What remains to be seen is that
 * `nohup` takes the standard streams off the terminal. On macOS it leaves stdin there, as `ambit run 2>&1 | tee` does.
 * The shell's `_` or the output file then tells the two apart.
 */
export function outlivesTerminal(): boolean {
  if (isatty(1) || isatty(2)) return false;
  return !isatty(0) || /(^|\/)nohup$/.test(process.env._ ?? "") || writesToNohupFile();
}
