import { relative, resolve } from "node:path";

/** Spells out a version, or its checksum. The hash of the manifests themselves does not count. */
const pin = /^(?!content-hash).*(\d\.\d+\.\d|[\da-f]{40}|sha\d+-)/;

function pinsOf(text: string): Set<string> {
  return new Set(
    text
      .split("\n")
      .map((line) => line.trim().replace(/,$/, ""))
      .filter((line) => pin.test(line)),
  );
}

/**
 * Whether the task moved something to another version, and regenerating has put it back. One sign alone is innocent: the
 * target may still need what the task removed, and a newer release may have come out of what it added.
 */
export function losesUpgrade(base: string, current: string, regenerated: string): boolean {
  const [before, wanted, got] = [pinsOf(base), pinsOf(current), pinsOf(regenerated)];
  return (
    [...before].some((line) => !wanted.has(line) && got.has(line)) &&
    [...wanted].some((line) => !before.has(line) && !got.has(line))
  );
}

const upwardPath = /(?:\.\.\/)+[^\s"',:)]+/g;

/**
 * Tools record a dependency on an absolute path as relative to where they ran. This gives such paths back the spelling
 * that the target's copy has, which is relative to the user's checkout.
 */
export function withPathsOf(target: string, regenerated: string, folders: { ran: string; checkout: string }): string {
  const known = new Set(target.match(upwardPath));
  return regenerated.replace(upwardPath, (path) => {
    const fromCheckout = relative(folders.checkout, resolve(folders.ran, path));
    return !known.has(path) && known.has(fromCheckout) ? fromCheckout : path;
  });
}
