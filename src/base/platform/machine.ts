// Which machine this is. Its host name does not tell: a laptop changes it on a new network, and two can have the same.

import { linkSync, renameSync, rmSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import { attempt } from "../attempt.js";
import { readJson, writeJson } from "../files.js";
import { newId, shortHash } from "../ids.js";
import { once } from "../once.js";
import { system } from "./current.js";

/** The name that the user has given this machine. */
export const givenName = process.env.AMBIT_MACHINE || undefined;

const hostName = attempt(hostname) ?? "localhost";

/** The name for people to read. */
export const machineName = givenName ?? hostName;

interface Stored {
  /** The hardware's mark, a colon, and a random part. */
  id: string;
  hostName: string;
}

const markOf = (text: string | undefined) => (text === undefined ? "" : shortHash(text).toString(16));

const hardwareMark = once(() => markOf(system.hardwareId()));

function read(file: string): Stored | undefined {
  const found = attempt(() => readJson<Stored>(file));
  return typeof found?.id === "string" && typeof found.hostName === "string" ? found : undefined;
}

/** Several commands may do this at once. A link fails if the file exists, so they all get the first one's id. */
function create(file: string): Stored | undefined {
  const draft = `${file}.${newId("")}`;
  writeJson(draft, { id: `${hardwareMark()}:${newId("", 16)}`, hostName } satisfies Stored);
  try {
    linkSync(draft, file);
  } catch {
    if (!read(file)) renameSync(draft, file);
  }
  rmSync(draft, { force: true });
  return read(file);
}

/** The file is named after the hardware, so machines that share a home folder, or have a copy of one, each make their own. */
const stored = once(() =>
  attempt(() => {
    const folder = resolve(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "ambit-machine");
    const file = join(folder, `${markOf(`${hardwareMark()}\0${givenName ?? ""}`)}.json`);
    return read(file) ?? create(file);
  }),
);

/** Undefined if it cannot be stored. */
export function machineId(): string | undefined {
  return stored()?.id;
}

/** The host name at the time when the id was stored. */
export function firstHostName(): string {
  return stored()?.hostName ?? hostName;
}

/** Whether an id is certainly another machine's. One machine can have several ids, if it has several home folders. */
export function isOfOtherHardware(id: string): boolean {
  const [mark] = id.split(":");
  return Boolean(mark && hardwareMark() && mark !== hardwareMark());
}
