// A task's name. It is compared without regard to case, and can never be mistaken for an id.

const maxNameLength = 40;
const maxMadeLength = 24;
const maxMadeWords = 3;

/** Words that would use up a short name and say nothing. Text in other languages keeps all its words. */
const fillers = new Set(
  "a an and are as at be by can for from in into is it its of on or our please redacted so that the this to we when with you".split(
    " ",
  ),
);

/** The subject of the events that record who was given this name. */
export function nameSubject(name: string): string {
  return `name:${name.normalize().toLowerCase()}`;
}

/** Ids may be typed without their `t-`, and may be cut short. Those of new tasks begin with a digit. */
function looksLikeId(name: string): boolean {
  return /^([tk]-[0-9a-z]{0,6}|\d[0-9a-hjkmnp-tv-z]{0,5})$/i.test(name);
}

/** Why this text cannot be a name, if it cannot. */
export function faultOfName(name: string): string | undefined {
  if ([...name].length > maxNameLength) return `is longer than ${maxNameLength} characters`;
  if (!/^[a-z0-9][\w.-]*$/i.test(name) && !/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.-]*$/u.test(name))
    return 'must begin with a letter or a digit, and may have only those, "-", "_" and "."';
  return looksLikeId(name) ? "looks like an id" : undefined;
}

function wordsOf(line: string): string[] {
  const plain = line
    .normalize()
    .toLowerCase()
    .replace(/https?:\/\/\S*\/|['’]/g, "");
  // Unicode classes are slow to compile, and most intents do not need them.
  return (/^[ -~]*$/.test(plain) ? plain.match(/[a-z0-9]+/g) : plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu)) ?? [];
}

/** Makes a valid name from the first words of a text. */
export function nameFrom(text: string): string {
  const lines = text.slice(0, 1000).split("\n").map(wordsOf);
  const all = lines.find((words) => words.length > 0) ?? [];
  const telling = all.filter((word) => !fillers.has(word));
  const [first = "task", ...rest] = (telling.length > 0 ? telling : all).slice(0, maxMadeWords);
  // Chinese, Japanese and Korean characters are two columns wide, and a whole phrase may have no space in it.
  const limit = /[\u2e80-\ud7ff]/.test(first + rest.join("")) ? maxMadeLength / 2 : maxMadeLength;
  let name = [...first].slice(0, limit).join("");
  for (const word of rest) {
    if ([...name, ...word].length >= limit) break;
    name += `-${word}`;
  }
  return looksLikeId(name) || looksLikeId(`${name}-2`) ? `task-${name}` : name;
}
