import { UserError } from "../base/errors.js";
import { maxTextLength } from "../model/schemas/requests.js";

/** No text within the limit takes more bytes than this, so endless input is cut off. */
const maxBytes = maxTextLength * 4;

/** Windows PowerShell writes UTF-16, with a byte order mark. */
function encodingOf([first, second]: Buffer): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** Returns an argument as it is, or the text on stdin if the argument is `-`. `what` names it, as in "intent". */
export async function argumentOrStdin(
  argument: string,
  what: string,
  stream?: AsyncIterable<Buffer | string> & { isTTY?: boolean },
): Promise<string> {
  if (argument !== "-") return argument;
  const input = stream ?? process.stdin;
  const refuse = (fault: string) =>
    new UserError("usage", `The ${what} on stdin ${fault}.`, [
      `Give the ${what} in quotes in place of the "-", or send it from a file: < FILE`,
    ]);
  if (input.isTTY) process.stderr.write(`Type the ${what}, then press Ctrl-D on a line of its own.\n`);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    chunks.push(Buffer.from(chunk));
    size += Buffer.byteLength(chunk);
    if (size > maxBytes) throw refuse(`is too long: the limit is ${maxTextLength} characters`);
  }
  const bytes = Buffer.concat(chunks);
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw refuse("is not text in UTF-8");
  }
  if (text.trim() === "") throw refuse("is empty");
  return text.replace(/\r\n?/g, "\n").trim();
}
