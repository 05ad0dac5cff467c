// Stores drafts in the browser. Every save gets a new key, so no tab can overwrite another tab's work.

/** The conflict that a draft belongs to. */
export interface About {
  draftKey: string;
  repository: string;
  title: string;
  /** The editor's address for it. */
  href: string;
}

export interface Saved {
  /** Absent in a draft that an earlier version of Ambit saved. */
  about?: About;
  /** The merged text before any edit. */
  origin: string;
  text: string;
  isResolved: boolean;
  tab: string;
  at: number;
}

export interface Version extends Saved {
  key: string;
}

const prefix = "ambit:draft:";
const maxAgeMs = 30 * 86_400_000;

/** Drafts that did not fit in localStorage. They last until the page closes, and override what is stored under their key. */
const unsaved = new Map<string, Saved>();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** Identifies this tab. It stays the same after a reload. */
export const thisTab = sessionStorage.getItem("ambit:tab") ?? crypto.randomUUID();
sessionStorage.setItem("ambit:tab", thisTab);

/** The common prefix of the keys of one file's versions. */
export function keyPrefixFor(draftKey: string, path: string): string {
  return prefix + JSON.stringify([draftKey, path]);
}

function read(key: string): Saved | undefined {
  try {
    const saved: Saved = unsaved.get(key) ?? JSON.parse(localStorage.getItem(key) ?? "");
    return typeof saved.origin === "string" && typeof saved.text === "string" && typeof saved.at === "number"
      ? saved
      : undefined;
  } catch {
    return undefined;
  }
}

function keysUnder(keyPrefix: string): string[] {
  return [...new Set([...Object.keys(localStorage), ...unsaved.keys()])].filter((key) => key.startsWith(keyPrefix));
}

/** Newest first. */
export function versionsUnder(keyPrefix: string): Version[] {
  return keysUnder(keyPrefix)
    .flatMap((key) => {
      const saved = read(key);
      return saved ? [{ ...saved, key }] : [];
    })
    .sort((a, b) => b.at - a.at);
}

export interface KeptDraft extends Version {
  draftKey: string;
  path: string;
}

/** The drafts of every file of every conflict, newest first. */
export function allDrafts(): KeptDraft[] {
  return versionsUnder(prefix).flatMap((version) => {
    try {
      const [draftKey, path] = JSON.parse(version.key.slice(prefix.length, version.key.lastIndexOf("]") + 1));
      return version.text === version.origin ? [] : [{ ...version, draftKey, path }];
    } catch {
      return [];
    }
  });
}

export function drop(key: string): void {
  unsaved.delete(key);
  localStorage.removeItem(key);
}

export function dropExpired(): void {
  for (const key of keysUnder(prefix)) if ((read(key)?.at ?? 0) < Date.now() - maxAgeMs) drop(key);
}

export function isStored(key: string): boolean {
  return !unsaved.has(key);
}

function store(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

/** Saves a version, removes the one that it replaces, and returns the new key. */
export function save(keyPrefix: string, saved: Saved, replaces: string | undefined): string {
  const key = keyPrefix + crypto.randomUUID();
  const old = replaces && localStorage.getItem(replaces);
  // Remove the old version first, since a large file may not fit twice.
  if (replaces) drop(replaces);
  if (store(key, JSON.stringify(saved))) return key;
  if (old) store(key, old);
  unsaved.set(key, saved);
  return key;
}
