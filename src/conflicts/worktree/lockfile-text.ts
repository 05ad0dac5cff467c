import { relative, resolve } from "node:path";

/** Matches a line with a version or a checksum, except the hash of the manifests themselves. */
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
 * Whether the task changed a dependency's version, and regenerating changed it back. Both conditions must hold: the
 * target may still need what the task removed, and what the task added may now have a newer release.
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
 * Tools record a dependency's absolute path as relative to the folder where they ran. This restores such paths to their
 * form in the target's copy, which is relative to the user's checkout.
 */
export function withPathsOf(target: string, regenerated: string, folders: { ran: string; checkout: string }): string {
  const known = new Set(target.match(upwardPath));
  return regenerated.replace(upwardPath, (path) => {
    const fromCheckout = relative(folders.checkout, resolve(folders.ran, path));
    return !known.has(path) && known.has(fromCheckout) ? fromCheckout : path;
  });
}
