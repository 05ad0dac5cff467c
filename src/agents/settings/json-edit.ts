// Edits JSON with comments, and leaves all other bytes unchanged. The library's `modify` is not used, because it
// reformats neighbouring lines and moves or drops their comments. The package's default entry is UMD, which cannot be
// bundled.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parse,
  parseTree,
} from "jsonc-parser/lib/esm/main.js";
import { UserError } from "../../base/errors.js";
import { type Fields, isRecord } from "../hooks/fields.js";

export function settingsError(file: string, why: string): UserError {
  return new UserError("agent-settings", `${file} ${why}. Nothing was changed.`, ["Fix the file, and try again."]);
}

export function parseSettings(file: string, text: string): Fields {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowEmptyContent: true, allowTrailingComma: true }) ?? {};
  if (errors[0])
    throw settingsError(file, `is not valid JSON (line ${text.slice(0, errors[0].offset).split("\n").length})`);
  if (!isRecord(value)) throw settingsError(file, "does not contain a JSON object");
  return value;
}

const endOf = (node: Node) => node.offset + node.length;

export class JsonDocument {
  text: string;
  readonly #file: string;

  constructor(file: string, text = "") {
    parseSettings(file, text);
    this.#file = file;
    this.text = parseTree(text) ? text : `${text}{}\n`;
  }

  get isEmpty(): boolean {
    return /^\s*\{\s*\}\s*$/.test(this.text);
  }

  get(path: string[]): unknown {
    const node = this.#find(path);
    return node && JSON.parse(JSON.stringify(getNodeValue(node)));
  }

  /** Adds a property, or replaces its value in place. */
  set(path: string[], value: unknown): void {
    const old = this.#find(path);
    if (old) {
      if (JSON.stringify(this.get(path)) === JSON.stringify(value)) return;
      this.#splice(old.offset, endOf(old), this.#render(value, path.length));
      return;
    }
    const parent = this.#container(path.slice(0, -1), "object");
    this.#add(parent, path.length, `${JSON.stringify(path.at(-1))}: ${this.#render(value, path.length)}`);
  }

  /** Adds `item` to a list, and removes any other member for which `isOurs` is true. */
  include(path: string[], item: unknown, isOurs = (member: unknown) => member === item): void {
    const members = this.#container(path, "array").children?.map(getNodeValue) ?? [];
    if (JSON.stringify(members.filter(isOurs)) === JSON.stringify([item])) return;
    this.#dropMembers(path, isOurs);
    this.#add(this.#container(path, "array"), path.length + 1, this.#render(item, path.length + 1));
  }

  exclude(path: string[], isOurs: (member: unknown) => boolean): void {
    if (this.#dropMembers(path, isOurs)) this.#prune(path);
  }

  /** Deletes a property, and any parent objects that become empty. */
  delete(path: string[]): void {
    const property = this.#find(path)?.parent;
    if (!property) return;
    this.#drop(property);
    this.#prune(path.slice(0, -1));
  }

  #find(path: string[]): Node | undefined {
    return findNodeAtLocation(parseTree(this.text) as Node, path);
  }

  #container(path: string[], type: "object" | "array"): Node {
    if (!this.#find(path)) this.set(path, type === "array" ? [] : {});
    const node = this.#find(path) as Node;
    if (node.type !== type) throw settingsError(this.#file, `has a "${path.join(".")}" that is not an ${type}`);
    return node;
  }

  #prune(path: string[]): void {
    const node = this.#find(path);
    if (node?.length === 2) this.delete(path);
  }

  #dropMembers(path: string[], isOurs: (member: unknown) => boolean): boolean {
    const list = this.#find(path);
    const member = list?.type === "array" && list.children?.find((child) => isOurs(getNodeValue(child)));
    if (!member) return false;
    this.#drop(member);
    this.#dropMembers(path, isOurs);
    return true;
  }

  #indent(depth: number): string {
    return (/^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ").repeat(depth);
  }

  #newLine(depth: number): string {
    return (this.text.includes("\r\n") ? "\r\n" : "\n") + this.#indent(depth);
  }

  #render(value: unknown, depth: number): string {
    return JSON.stringify(value, null, this.#indent(1)).replaceAll("\n", this.#newLine(depth));
  }

  #splice(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
  }

  /** The offset just after the last character before `offset` that is not white space. */
  #before(offset: number): number {
    return this.text.slice(0, offset).trimEnd().length;
  }

  #commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  #add(parent: Node, depth: number, member: string): void {
    const last = parent.children?.at(-1);
    const at = this.#before(endOf(parent) - 1);
    const trailingComma = last && this.#commaAfter(last) !== undefined;
    const after = parent.length === 2 ? this.#newLine(depth - 1) : trailingComma ? "," : "";
    this.#splice(at, at, this.#newLine(depth) + member + after);
    if (last && !trailingComma) this.#splice(endOf(last), endOf(last), ",");
  }

  #drop(member: Node): void {
    const parent = member.parent as Node;
    const siblings = parent.children as Node[];
    const previous = siblings[siblings.indexOf(member) - 1];
    const comma = this.#commaAfter(member) ?? (previous && this.#commaAfter(previous));
    const [start, end] = [this.#before(member.offset), endOf(member)];
    if (start === parent.offset + 1 && this.#before(endOf(parent) - 1) === end) {
      this.#splice(start, endOf(parent) - 1, "");
      return;
    }
    // Remove later text first, so that the earlier offsets stay valid.
    if (comma !== undefined && comma >= end) this.#splice(comma, comma + 1, "");
    this.#splice(start, end, "");
    if (comma !== undefined && comma < start) this.#splice(comma, comma + 1, "");
  }
}
