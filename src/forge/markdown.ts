// Untrusted text is quoted as code. There, both forges ignore mentions, references, closing keywords and markup.

function fence(text: string, minLength: number): string {
  return "`".repeat(
    (text.match(/`+/g) ?? []).reduce((maxLength, run) => Math.max(maxLength, run.length + 1), minLength),
  );
}

export function inlineCode(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ");
  const space = /^[` ]|[` ]$|^$/.test(line) ? " " : "";
  return [fence(line, 1), line, fence(line, 1)].join(space);
}

/** A fenced code block, truncated because both forges limit the size of a body (GitHub to 65,536 characters). */
export function codeBlock(text: string, maxLength = 8000): string {
  const shown = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  // Break up long runs of backticks. The fence must be longer than any run, and could otherwise fill the comment.
  const safe = shown.replace(/`{20}/g, "$&\u200b");
  return `${fence(safe, 3)}text\n${safe}\n${fence(safe, 3)}`;
}

/**
 * Disables mentions and references in a title with an invisible character, since code spans do not work in all titles.
 */
export function plainTitle(text: string): string {
  return text.replace(/[@#](?=\w)/g, "$&\u2060");
}
