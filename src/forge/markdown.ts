// Inside code, neither forge reads a mention, a reference, a closing keyword or markup.

function fence(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

export function inlineCode(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ");
  const space = /^[` ]|[` ]$|^$/.test(line) ? " " : "";
  return [fence(line, 1), line, fence(line, 1)].join(space);
}

/** Both forges cap a body, GitHub at 65,536 characters. */
export function codeBlock(text: string, longest = 8000): string {
  const shown = text.length > longest ? `${text.slice(0, longest)}…` : text;
  // A fence must be longer than any run inside, and would then be most of the comment.
  const safe = shown.replace(/`{20}/g, "$&\u200b");
  return `${fence(safe, 3)}text\n${safe}\n${fence(safe, 3)}`;
}

/** A title has no code spans that both forges honour, so an invisible joiner breaks mentions and references up. */
export function plainTitle(text: string): string {
  return text.replace(/[@#](?=\w)/g, "$&\u2060");
}
