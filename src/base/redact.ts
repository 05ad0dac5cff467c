import { currentEnvironment } from "./environment.js";

/**
 * Removes secrets from text before it is stored. Every expression here starts only at a word boundary, or has
 * a bounded length, so that no input makes the search quadratic.
 */

const MARK = "[redacted]";

const KEY_SHAPES = [
  /sk-(?:ant|proj|svcacct|admin|or-v1)-(?=[\w-]{0,80}[A-Z\d])[\w-]{16,}/, // Anthropic, OpenAI, OpenRouter
  /sk-(?=[a-z]{0,40}[A-Z\d])[A-Za-z\d]{20,}[\w-]*/, // OpenAI, older
  /gh[pousr]_[A-Za-z\d]{20,}\w*/,
  /github_pat_(?=\w{0,80}[A-Z\d])\w{22,}/,
  /gl(?:pat|dt|rt|ptt|cbt|oas|soat|ft|imt|agent)-[\w-]{20,}(?:\.\w{2}\.\w{9})?/,
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d])/,
  /AIza[\w-]{30,}/,
  /(?:ya29\.|GOCSPX-)[\w-]{20,}/,
  /(?:xox[abeoprs]|xapp)-\d[A-Za-z\d-]{9,}/,
  /hooks\.slack\.com\/services\/[A-Za-z\d/]{20,}/,
  /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/,
  /npm_[A-Za-z\d]{36,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JWT
];

// Output is often coloured, JSON-quoted or URL-encoded, which puts a letter or digit right before a key.
const WORD_START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]|%[\dA-F]{2}|\x1b\[[\d;]{0,16}m))`;
const KEY = new RegExp(`${WORD_START}(?:${KEY_SHAPES.map((shape) => shape.source).join("|")})`, "g");
const AUTHORIZATION =
  /\b(Bearer[ \t]{1,8}|Authorization["']?:[ \t]{0,8}["']?(?:Basic|token)[ \t]{1,8})([\w.~+/-]{8,}=*)/gi;
const URL_PASSWORD = /(:\/\/[^\s:/@"'<>]{0,256}:)([^\s/"'<>]{1,256})(?=@)/g;
const ASSIGNMENT = /(?<![\w-])([\w-]{3,100})(\\?["']?[ \t]{0,8}[=:][ \t]{0,8}\\?["']?)/g;
const ASSIGNED_VALUE = /[^\s"'`\\,;&()<>[\]{}]+/y;
const PEM_EDGE = /-----(BEGIN|END) [A-Z\d ]{0,40}PRIVATE KEY(?: BLOCK)?-----/g;

export function redact(text: string): string {
  const redactor = new Redactor();
  return redactor.push(text) + redactor.end();
}

/** An unfinished line is buffered up to LINE_LIMIT. After that, all but its last HELD_BACK characters are written out. */
const LINE_LIMIT = 256 * 1024;
const HELD_BACK = 16 * 1024;

/** Redacts a stream. Text is buffered until its line ends, so a secret is found even if it spans two chunks. */
export class Redactor {
  readonly #values = environmentSecrets();
  #pending = "";
  #inPrivateKey = false;

  /** Returns the lines that this chunk completes. A very long line is returned in parts. */
  push(chunk: string): string {
    const lineEnd = Math.max(chunk.lastIndexOf("\n"), chunk.lastIndexOf("\r")) + 1;
    let output = "";
    if (lineEnd > 0) {
      output = this.#clean(this.#pending + chunk.slice(0, lineEnd));
      this.#pending = "";
    }
    this.#pending += chunk.slice(lineEnd);
    return this.#pending.length > LINE_LIMIT ? output + this.#flushLongLine() : output;
  }

  /** Returns the rest of the last line. */
  end(): string {
    const output = this.#clean(this.#pending);
    this.#pending = "";
    this.#inPrivateKey = false;
    return output;
  }

  /** Returns most of the buffered line. It cuts at a place where the cut does not change what is redacted. */
  #flushLongLine(): string {
    const text = this.#pending;
    const wasInKey = this.#inPrivateKey;
    const whole = this.#clean(text);
    let cut = text.length - HELD_BACK;
    for (let tries = 0; tries < 8; tries++) {
      cut = wordBreakBefore(text, cut);
      this.#inPrivateKey = wasInKey;
      const head = this.#clean(text.slice(0, cut));
      const inKeyAtCut = this.#inPrivateKey;
      if (head + this.#clean(text.slice(cut)) === whole) {
        this.#inPrivateKey = inKeyAtCut;
        this.#pending = text.slice(cut);
        return head;
      }
    }
    this.#pending = "";
    return whole;
  }

  #clean(text: string): string {
    let clean = this.#withoutPrivateKeys(text);
    for (const value of this.#values) clean = clean.replaceAll(value, MARK);
    clean = clean
      .replace(KEY, MARK)
      .replace(AUTHORIZATION, (all, scheme, value) => (looksRandom(value) ? scheme + MARK : all))
      .replace(URL_PASSWORD, (all, before, value) => (isPlaceholder(value) ? all : before + MARK));
    return withoutAssignments(clean);
  }

  /** Keeps the line breaks, so that line numbers do not change. */
  #withoutPrivateKeys(text: string): string {
    if (!this.#inPrivateKey && !text.includes("PRIVATE KEY")) return text;
    return text.replace(/[^\r\n]+/g, (line) => this.#lineWithoutPrivateKey(line));
  }

  #lineWithoutPrivateKey(line: string): string {
    let output = "";
    let start = 0;
    for (const { 0: edge, 1: side, index } of line.matchAll(PEM_EDGE)) {
      if (side === "END" && !this.#inPrivateKey) continue;
      if (!this.#inPrivateKey) output += line.slice(start, index) + MARK;
      this.#inPrivateKey = side === "BEGIN";
      start = index + edge.length;
    }
    const rest = line.slice(start);
    if (!this.#inPrivateKey) return output + rest;
    // A BEGIN line may appear without a key, or with a truncated one. The rest of the log must not be removed then.
    if (couldBeKeyBody(rest)) return output;
    this.#inPrivateKey = false;
    return output + rest;
  }
}

function wordBreakBefore(text: string, end: number): number {
  const farthest = end - 4096;
  for (let index = end - 1; index > farthest; index--) {
    if (/[\s,;]/.test(text.charAt(index))) return index;
  }
  return /[\udc00-\udfff]/.test(text.charAt(farthest)) ? farthest - 1 : farthest;
}

/** True for a PEM header field, and for base64, even inside a diff, a string literal or after a log prefix. */
function couldBeKeyBody(line: string): boolean {
  const lastWord = line.slice(line.lastIndexOf(" ") + 1);
  return (
    (lastWord.length % 4 === 0 && /^[A-Za-z\d+/]+=*$/.test(lastWord) && /=|[a-z\d][A-Z]/.test(lastWord)) ||
    /[A-Za-z\d+/]{40}/.test(line) ||
    /^(?:Proc-Type|DEK-Info|Version|Comment): /.test(line.trimStart()) ||
    !/\w[^\w+/=]+\w/.test(line.replaceAll(/\\[nr]/g, "").slice(0, 200))
  );
}

function withoutAssignments(text: string): string {
  let output = "";
  let start = 0;
  let examined = 0;
  for (const { 0: left, 1: name = "", 2: operator = "", index } of text.matchAll(ASSIGNMENT)) {
    if (index < examined || !namesSecret(name)) continue;
    const valueStart = index + left.length;
    ASSIGNED_VALUE.lastIndex = valueStart;
    const value = ASSIGNED_VALUE.exec(text)?.[0] ?? "";
    examined = valueStart + value.length;
    if (!isAssignedSecret(name, operator, value, text.charAt(examined))) continue;
    output += text.slice(start, valueStart) + MARK;
    start = examined;
  }
  return output + text.slice(start);
}

function isAssignedSecret(name: string, operator: string, value: string, following: string): boolean {
  if (!couldBeSecret(value) || isPlaceholder(value) || following === "(" || following === "[") return false;
  // `NAME=value` is the shell's form. In any other form, the value is often code or prose.
  const shellForm = name === name.toUpperCase() && /^=\\?["']?$/.test(operator);
  if (!namesCredential(name) && !looksGenerated(value)) return false;
  if (shellForm) return !/^(?:process\.env|os\.environ)\b/.test(value);
  // A plain "key" is usually the key of a map, a cache or a list item.
  if (/key$/i.test(name) && !/(?:api|access|secret|private|auth|signing|encryption)[_-]?key$|_KEY$/i.test(name)) {
    return false;
  }
  const reference = !/["']$/.test(operator) && /^[A-Za-z_]+\d{0,3}[A-Za-z_]*(?:\.\w+)*$/.test(value.slice(0, 100));
  return /\d/.test(value) && /[A-Za-z]/.test(value) && !reference;
}

/** Whether a name suggests a secret. It matches whole words: not `MONKEY` or `TOKENIZER`. `TOKEN_URL` is excluded too. */
function namesSecret(name: string): boolean {
  if (!/key|token|secret|pass|credential/i.test(name)) return false;
  const words = wordsOf(name);
  return (
    /(?:(?:^|[_-]|api|access|private|secret)keys?|token|secrets?|passw(?:or)?d|passphrase|[_-]pass|credentials?)(?:$|[_\d-])/.test(
      words,
    ) && !/[_-](?:file|path|dir|url|uri|name|type|helper|store)$|^git_config_key_/.test(words)
  );
}

/** Names that contain `key`, `token` or `pass` in another sense: the key of a sort, a token of a parser. */
const OTHER_SENSE =
  /(?:^|_)(?:(?:page|next|continuation|cancell?(?:ation)?|pad|eos|bos|unk|sep|mask|cls|start|end|stop|design|color)_tokens?|(?:first|second|single|two|multi|render|compiler|must|should|tests?)_pass)(?:_|$)|_(?:field|column|header|prefix|param|label|length|size|ttl|expiry|lifetime|timeout|policy|format|mode|algorithm|provider|backend|strategy|storage|env|var)$/;
const CREDENTIAL_KEY =
  /(?:api|access|secret|private|auth|sign(?:ing)?|encrypt(?:ion)?|master|licen[cs]e|app|client|service|admin|deploy|ssh|gpg|jwt|hmac|aes|webhook|account|consumer|shared)_?keys?(?:$|[_\d])/;

/** Whether a name that suggests a secret leaves no doubt. `SORT_KEY` and `STRIPE_KEY` differ only in their values. */
function namesCredential(name: string): boolean {
  const words = wordsOf(name).replaceAll("-", "_");
  return !OTHER_SENSE.test(words) && (/token|secret|pass|credential/.test(words) || CREDENTIAL_KEY.test(words));
}

/** False for a value that is made of words and short numbers, like `created_at`, `userId` or `users:v2`. */
function looksGenerated(value: string): boolean {
  const isWord = (part: string) =>
    /^(?:\d{0,8}|(?:[a-z]{1,16}|[A-Z]{1,16}|[A-Z][a-z]{1,15})(?:[A-Z][a-z]{1,15}){0,5}(?:ID|\d{1,3})?)$/.test(part);
  return !value.split(/[-_.:/#@|*]+/).every(isWord);
}

function wordsOf(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
}

function couldBeSecret(value: string): boolean {
  const path = /^(?:~|\.{1,2})\/|^[A-Za-z]:\\/.test(value) || (value.startsWith("/") && !looksLikeBase64(value));
  return value.length >= 8 && !path && !/^(?:disabled|enabled|undefined|required|optional)$/i.test(value);
}

/** One base64 secret in 64 starts with a slash, as a path does. */
function looksLikeBase64(value: string): boolean {
  return /^[A-Za-z\d+/]{32,}=*$/.test(value) && /\d/.test(value) && (value.match(/[A-Z]/g)?.length ?? 0) >= 8;
}

function looksRandom(value: string): boolean {
  return /\d|[a-z][A-Z].{0,20}[a-z][A-Z]|=$/.test(value) || (value.length >= 24 && /^[A-Za-z]+$/.test(value));
}

function isPlaceholder(value: string): boolean {
  return /^[$%{]|^\*+$/.test(value);
}

const registeredSecrets = new Set<string>();

/** Registers a secret that did not come from the environment, so that it is redacted too. */
export function registerSecret(value: string): void {
  if (couldBeSecret(value)) registeredSecrets.add(value);
}

/** Longest first, so a secret that contains another is removed completely. Each line of a value counts as a secret. */
function environmentSecrets(): string[] {
  const env = currentEnvironment();
  const values = Object.keys(env)
    .filter(namesSecret)
    .filter((name) => namesCredential(name) || looksGenerated(env[name] ?? ""))
    .flatMap((name) => (env[name] ?? "").split(/[\r\n]+/))
    .map((value) => value.trim())
    .filter((value) => couldBeSecret(value) && !MARK.includes(value));
  return [...new Set([...values, ...registeredSecrets])].sort((a, b) => b.length - a.length);
}
