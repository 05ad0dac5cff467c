// No i, l, o or u: an id is read aloud and typed from a screen.
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/** A short name. It is no secret, and callers that need it unique look it up first. */
export function newId(prefix: string): string {
  let id = prefix;
  for (let i = 0; i < 6; i++) id += alphabet[Math.floor(Math.random() * alphabet.length)];
  return id;
}

/** FNV-1a, for telling folders apart. Loading `node:crypto` would cost every command a tenth of its time. */
export function shortHash(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => Math.imul(hash ^ byte, 16_777_619), 2_166_136_261) >>> 0;
}
