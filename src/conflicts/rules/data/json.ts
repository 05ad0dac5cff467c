import { endOf, type JsonNode, parseJson, propertiesOf } from "../../../symbols/json-tree.js";
import { mapSides, pickChanged, type Sides } from "../sides.js";
import { changesMeaning, mergedOrder } from "./key-order.js";

/** A JSON value, with the text of the file that contains it. */
interface Value {
  source: string;
  node: JsonNode;
}

/** Where a value is: its file, and the keys that lead to it. */
interface Place {
  file: string;
  at: string[];
}

interface Member {
  /** The white space and comments before the key. */
  lead: string;
  /** The text from the start of the key to the start of the value. */
  label: string;
  value: Value;
}

interface Members {
  byKey: Map<string, Member>;
  /** The text between the last value and the closing brace. */
  tail: string;
}

/** Merges JSON in which the sides changed different keys. It reuses the sides' own text, to keep their formatting. */
export function mergeJson(path: string, sides: Sides): string | undefined {
  const { base, current, incoming } = mapSides(sides, (source) => {
    const node = parseJson(source);
    return node && { source, node };
  });
  if (!current || !incoming || (!base && sides.base !== "")) return undefined;
  const around = (part: (value: Value) => string) =>
    pickChanged({ base: part(base ?? incoming), current: part(current), incoming: part(incoming) });
  const head = around(({ source, node }) => source.slice(0, node.offset));
  const foot = around(({ source, node }) => source.slice(endOf(node)));
  const body = mergeValue({ file: path, at: [] }, base, current, incoming);
  return head === undefined || body === undefined || foot === undefined ? undefined : head + body + foot;
}

function mergeValue(place: Place, base: Value | undefined, current: Value, incoming: Value): string | undefined {
  const picked = pickChanged({ base: base ? textOf(base) : "", current: textOf(current), incoming: textOf(incoming) });
  if (picked !== undefined) return picked;
  const baseMembers: Members | undefined = base ? membersOf(base) : { byKey: new Map(), tail: "" };
  const [currentMembers, incomingMembers] = [membersOf(current), membersOf(incoming)];
  if (!baseMembers || !currentMembers || !incomingMembers) return undefined;
  const sides = { base: baseMembers, current: currentMembers, incoming: incomingMembers };
  const orders = mapSides(sides, (side) => [...side.byKey.keys()]);
  const keys = mergedOrder(orders);
  if (!keys) return undefined;

  const [firstLead, laterLead = " "] = [0, 1].map(
    (index) => [incomingMembers, currentMembers].flatMap((side) => [...side.byKey.values()][index]?.lead ?? [])[0],
  );
  const members: string[] = [];
  const kept: string[] = [];
  for (const key of keys) {
    const [inBase, inCurrent, inIncoming] = [
      baseMembers.byKey.get(key),
      currentMembers.byKey.get(key),
      incomingMembers.byKey.get(key),
    ];
    const member =
      inCurrent && inIncoming
        ? mergeMember({ ...place, at: [...place.at, key] }, inBase, inCurrent, inIncoming)
        : keepMember(inBase, inCurrent ?? inIncoming);
    if (member === undefined) return undefined;
    if (member === "deleted") continue;
    kept.push(key);
    // In a one-line object, the space before a key depends on whether the key comes first.
    const inline = members.length === 0 ? firstLead : laterLead;
    members.push((member.lead.includes("\n") ? member.lead : (inline ?? "")) + member.text);
  }
  if (changesMeaning(place.file, place.at, kept, [orders.incoming, orders.current])) return undefined;
  const tails = [incomingMembers, currentMembers].filter((side) => side.byKey.size > 0).map((side) => side.tail);
  const tail = tails.find((text) => text !== baseMembers.tail) ?? baseMembers.tail;
  return members.length === 0 ? "{}" : `{${members.join(",")}${tail}}`;
}

type MergedMember = { lead: string; text: string } | "deleted" | undefined;

function mergeMember(place: Place, base: Member | undefined, current: Member, incoming: Member): MergedMember {
  const pick = (part: "lead" | "label") =>
    pickChanged({ base: (base ?? incoming)[part], current: current[part], incoming: incoming[part] });
  const [lead, label, value] = [
    pick("lead"),
    pick("label"),
    mergeValue(place, base?.value, current.value, incoming.value),
  ];
  return lead === undefined || label === undefined || value === undefined ? undefined : { lead, text: label + value };
}

/** Merges a member that only one side has: either that side added it, or the other side deleted it. */
function keepMember(base: Member | undefined, member: Member | undefined): MergedMember {
  if (!member) return "deleted";
  if (!base) return { lead: member.lead, text: member.label + textOf(member.value) };
  return textOf(base.value) === textOf(member.value) ? "deleted" : undefined;
}

/**
 * An object's members. Undefined for other values, for duplicate keys, and for a comment that is not on its own line.
 */
function membersOf({ source, node }: Value): Members | undefined {
  if (node.type !== "object") return undefined;
  const byKey = new Map<string, Member>();
  let end = node.offset;
  for (const member of propertiesOf(node)) {
    const gap = source.slice(end, member.offset);
    if (byKey.has(member.key) || !/^[{,][ \t]*(\r?\n|$)/.test(gap)) return undefined;
    const label = source.slice(member.offset, member.value.offset);
    byKey.set(member.key, { lead: gap.slice(1), label, value: { source, node: member.value } });
    end = endOf(member.value);
  }
  const tail = source.slice(byKey.size > 0 ? end : end + 1, endOf(node) - 1);
  return /^,?\s*$/.test(tail) ? { byKey, tail } : undefined;
}

function textOf({ source, node }: Value): string {
  return source.slice(node.offset, endOf(node));
}
