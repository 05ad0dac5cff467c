// Where the browser keeps drafts. Every save gets a key of its own, so no tab can write over another's work.

export interface Saved {
  /** The merged text that the work began from. */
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
const keptMs = 30 * 86_400_000;

/** What the browser had no room for. It lasts as long as the page, and stands in for what is stored under its key. */
const unsaved = new Map<string, Saved>();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** The same after a reload. */
export const thisTab = sessionStorage.getItem("ambit:tab") ?? crypto.randomUUID();
sessionStorage.setItem("ambit:tab", thisTab);

/** What the keys of one file's versions begin with. */
export function shelfFor(draftKey: string, path: string): string {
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

function keysOn(shelf: string): string[] {
  return [...new Set([...Object.keys(localStorage), ...unsaved.keys()])].filter((key) => key.startsWith(shelf));
}

/** Newest first. */
export function versionsOn(shelf: string): Version[] {
  return keysOn(shelf)
    .flatMap((key) => {
      const saved = read(key);
      return saved ? [{ ...saved, key }] : [];
    })
    .sort((a, b) => b.at - a.at);
}

export function drop(key: string): void {
  unsaved.delete(key);
  localStorage.removeItem(key);
}

export function dropExpired(): void {
  for (const key of keysOn(prefix)) if ((read(key)?.at ?? 0) < Date.now() - keptMs) drop(key);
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

/** Puts a version in the place of the one that it was made from, and gives its key. */
export function save(shelf: string, saved: Saved, replaces: string | undefined): string {
  const key = shelf + crypto.randomUUID();
  const old = replaces && localStorage.getItem(replaces);
  // First, since a large file may not fit twice.
  if (replaces) drop(replaces);
  if (store(key, JSON.stringify(saved))) return key;
  if (old) store(key, old);
  unsaved.set(key, saved);
  return key;
}
