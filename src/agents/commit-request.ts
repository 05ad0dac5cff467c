// How a built-in agent is asked for a commit message, and how its answer is found in its closing words.

const block = /(?:^```\w*\n)?<commit-message>((?:(?!<commit-message>).)*?)<\/commit-message>(?:\n```$)?/gms;

export const howToGiveMessage = "between <commit-message> and </commit-message>";

/** `current` is the message that the task has so far. */
export function askForMessage(current?: string): string {
  return current === undefined
    ? `End your last reply with a commit message for the whole change, ${howToGiveMessage}. Write it in the style of this repository's log: see \`git log -10\`. If you commit yourself, the messages of your commits are used instead.`
    : `The commit message so far begins: ${current.split("\n")[0]}\nOnly if it no longer fits, end your last reply with a whole new one, ${howToGiveMessage}.`;
}

/** Separates the last commit message in an agent's closing words from the rest of them. */
export function splitClosingWords(words: string): { rest: string; message?: string } {
  // An agent may repeat the request, which has only the word "and" between the tags.
  const found = [...words.matchAll(block)].filter(([, text = ""]) => !/^\s*(and)?\s*$/.test(text));
  const message = found
    .at(-1)?.[1]
    ?.trim()
    .replace(/^```\w*\n(.*)\n```$/s, "$1");
  return { rest: found.reduce((text, [whole]) => text.replace(whole, ""), words).trim(), message };
}
