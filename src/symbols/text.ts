const BOM = "\uFEFF";

/** A file as lines that all end in a line break, so that appending to it changes no line. */
export interface Text {
  bom: boolean;
  lines: string[];
  /** True if the file does not end in a line break, so that one was added to its last line. */
  unterminated: boolean;
}

export function splitText(text: string): Text {
  const bom = text.startsWith(BOM);
  const body = bom ? text.slice(1) : text;
  const unterminated = body !== "" && !body.endsWith("\n");
  const whole = unterminated ? body + (body.includes("\r\n") ? "\r\n" : "\n") : body;
  return { bom, lines: whole.match(/[^\n]*\n/g) ?? [], unterminated };
}

export function joinText({ bom, lines, unterminated }: Text): string {
  const body = lines.join("");
  return (bom ? BOM : "") + (unterminated ? body.replace(/\r?\n$/, "") : body);
}

export function isBlank(line: string): boolean {
  return line.trim() === "";
}
