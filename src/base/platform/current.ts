import { linux } from "./linux.js";
import { macos } from "./macos.js";
import type { System } from "./system.js";
import { toolRunner } from "./tools.js";

/** A system that is neither gets the macOS side, which needs only ps, and does without what it cannot learn. */
export const system: System = process.platform === "linux" ? linux : macos(toolRunner());

/** What compiled files depend on. */
export const systemName = `${process.platform} ${process.arch}`;
