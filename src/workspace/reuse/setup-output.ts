// A check or an agent may write into what the set-up made, as with a cache in node_modules. The next one must not see that.

import { cpSync, lstatSync, readdirSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToTimers } from "node:timers/promises";
import { attempt } from "../../base/attempt.js";
import { parentsOf, readJson, statOf, writeJson } from "../../base/files.js";
import { reopenFolder } from "../../base/folders.js";
import type { Slot } from "../../context/slots.js";

interface Inventory {
  /** Each path of the output, with a stamp that changes when it is written. */
  stamps: [path: string, stamp: string][];
  /** Files that checks have rewritten or deleted. The next set-up keeps a copy of them. */
  rewritten: string[];
}

/** Files that tools commonly rewrite: caches, generated clients and the installers' own records. */
const oftenRewritten = /(^|\/)(node_modules\/\.(?!pnpm\/|bun\/|store\/|bin\/)|\.yarn\/[^/]+$|[^/]+\.egg-info\/)/;
const maxCopiedBytes = 64 * 2 ** 20;
const entriesPerTurn = 5000;

function inventoryFile({ gitDir }: Slot): string {
  return join(gitDir, "setup-output.json");
}

function copiesFolder({ gitDir }: Slot): string {
  return join(gitDir, "setup-output");
}

function readInventory(slot: Slot): Inventory | undefined {
  try {
    return readJson<Inventory>(inventoryFile(slot));
  } catch {
    return undefined; // The set-up then runs again.
  }
}

/** A file that is linked from a package store gets a new ctime whenever another project links it too. */
function stampOf(stat: Stats): string {
  if (stat.isDirectory()) return `${stat.mode}`;
  return `${stat.mode} ${stat.size} ${stat.mtimeMs} ${stat.nlink > 1 ? stat.ino : stat.ctimeMs}`;
}

/** Visits each path of the output, following no link. A folder is entered if `visit` returns true. */
async function walk(slot: Slot, outputs: string[], visit: (path: string, stat: Stats) => boolean): Promise<void> {
  const pending = outputs.map((output) => output.replace(/\/$/, ""));
  for (let count = 1, path = pending.pop(); path !== undefined; count++, path = pending.pop()) {
    // Heartbeats must continue while a large folder is read.
    if (count % entriesPerTurn === 0) await yieldToTimers();
    const stat = lstatSync(`${slot.path}/${path}`, { throwIfNoEntry: false });
    if (!stat || !visit(path, stat) || !stat.isDirectory()) continue;
    for (const name of readdirSync(`${slot.path}/${path}`)) pending.push(`${path}/${name}`);
  }
}

function copy(from: string, to: string): void {
  cpSync(from, to, { preserveTimestamps: true });
}

/** Records the output of a set-up that has just run. */
export async function recordOutput(slot: Slot, outputs: string[]): Promise<void> {
  const rewritten = new Set(readInventory(slot)?.rewritten);
  const stamps: Inventory["stamps"] = [];
  let room = maxCopiedBytes;
  for (const old of [inventoryFile(slot), copiesFolder(slot)]) rmSync(old, { recursive: true, force: true });
  if (outputs.length === 0) return;
  await walk(slot, outputs, (path, stat) => {
    stamps.push([path, stampOf(stat)]);
    if (stat.isFile() && (rewritten.has(path) || (oftenRewritten.test(path) && stat.size <= room))) {
      room -= stat.size;
      copy(join(slot.path, path), join(copiesFolder(slot), path));
    }
    return true;
  });
  writeJson(inventoryFile(slot), { stamps, rewritten: [...rewritten] } satisfies Inventory);
}

async function restore(slot: Slot, outputs: string[], inventory: Inventory): Promise<boolean> {
  const unseen = new Map(inventory.stamps);
  await walk(slot, outputs, (path, stat) => {
    if (unseen.get(path) === stampOf(stat)) return unseen.delete(path);
    if (stat.isDirectory()) reopenFolder(join(slot.path, path));
    rmSync(join(slot.path, path), { recursive: true, force: true });
    return false;
  });
  if (unseen.size === 0) return true;

  const lost = [...unseen.keys()];
  const isRestorable = lost.every((path) => statOf(join(copiesFolder(slot), path)));
  const stamps = new Map(isRestorable ? inventory.stamps : []);
  for (const path of isRestorable ? lost : []) {
    const saved = join(copiesFolder(slot), path);
    if (!lstatSync(saved).isFile()) continue;
    copy(saved, join(slot.path, path));
    stamps.set(path, stampOf(lstatSync(join(slot.path, path))));
  }
  // After a check that installs everything again, a copy would cost as much as the set-up.
  const rewritten = lost.length > entriesPerTurn ? [] : [...new Set([...inventory.rewritten, ...lost])];
  writeJson(inventoryFile(slot), { stamps: [...stamps], rewritten } satisfies Inventory);
  return isRestorable;
}

/** Puts the output back as the set-up left it. Returns false if only a new set-up can. */
export async function restoreOutput(slot: Slot, outputs: string[]): Promise<boolean> {
  if (outputs.length === 0) return true;
  // Nothing may be deleted through a link that has taken a folder's place.
  const parents = new Set(outputs.flatMap((output) => parentsOf(output.replace(/\/$/, ""))));
  if (![...parents].every((parent) => attempt(() => statOf(join(slot.path, parent)))?.isDirectory())) return false;
  const inventory = readInventory(slot);
  return inventory?.stamps.length ? restore(slot, outputs, inventory) : false;
}
