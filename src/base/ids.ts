// It omits i, l, o and u, which are easy to confuse when an id is read aloud or typed from a screen.
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/** A short random id. It is not secret. A caller that needs a unique id must check that it is unused. */
export function newId(prefix: string, length = 6): string {
  let id = prefix;
  for (let i = 0; i < length; i++) id += alphabet[Math.floor(Math.random() * alphabet.length)];
  return id;
}

/** It begins with a digit, so that a word such as "tax" can be a task's name and never the start of an id. */
export function newTaskId(): string {
  return newId(`t-${Math.floor(Math.random() * 10)}`, 5);
}

/** FNV-1a, used to tell folders apart. Loading `node:crypto` would make every command about 10% slower. */
export function shortHash(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => Math.imul(hash ^ byte, 16_777_619), 2_166_136_261) >>> 0;
}
