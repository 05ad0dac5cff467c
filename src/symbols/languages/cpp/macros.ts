// Takes the macros out of the heads of declarations. A macro is known by its place and by the usual form of its name.

import { asName } from "../../reader.js";
import { applyEdits, type Draft, type Edit, endOfBrackets, replaceCode } from "../../rewrite.js";

const NAME = String.raw`(?:[A-Z][A-Z\d_]{2,}|_[_A-Z]\w+)\b`;
const ARGUMENTS = String.raw`\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*\)`;
export const MACRO = new RegExp(`^${NAME}$`);

const ATTRIBUTE = new RegExp(String.raw`\b(?:__attribute__|__declspec|__asm__|_Pragma|__pragma)\s*${ARGUMENTS}`, "g");
const QT_LABEL = /\b(?:(public|protected|private)\s+(?:slots|Q_SLOTS)|signals|Q_SIGNALS)\s*:(?!:)/g;
const AFTER_KEYWORD = new RegExp(String.raw`\b(class|struct|union)\s+${NAME}\s*${ARGUMENTS}(?=\s*\w)`, "g");
const AFTER_PARAMETERS = new RegExp(
  String.raw`(?<=\)(?:\s*(?:const|noexcept|override))*)(?:\s*\b${NAME}(?:\s*${ARGUMENTS})?)+(?=\s*(?:[;{=:]|(?:const|override)\b))`,
  "g",
);
const BEFORE_NAME = new RegExp(String.raw`\b${NAME}(?<=\b(?:void|char|int|long)\s+\w+)${ARGUMENTS}(?=\s+\w+[([])`, "g");
const CALLING_CONVENTION = new RegExp(String.raw`\(\s*${NAME}(?=\s*\*\s*\w+\s*\)\s*\()`, "g");
const WORDS = /\b[A-Za-z_]\w*(?:::~?\w+)*(?:\s+~?[A-Za-z_]\w*(?:::~?\w+)*)+/g;

const BUILT_IN = /^(void|char|short|int|long|float|double|signed|unsigned|bool|auto)$/;
const STARTS_DECLARATION = /^(static|extern|inline|explicit|virtual|friend|constexpr|template|typedef|using|~.*)$/;
const QUALIFIER =
  /^(const|volatile|mutable|register|restrict|class|struct|union|enum|typename|final|public|private|protected)$/;

export function withoutMacros(original: Draft): Draft {
  let draft = replaceCode(original, ATTRIBUTE, () => " ");
  draft = replaceCode(draft, QT_LABEL, ([, label = "public"]) => `${label}:`);
  draft = replaceCode(draft, AFTER_KEYWORD, ([, keyword]) => keyword);
  draft = applyEdits(draft, leadingMacros(draft));
  draft = replaceCode(draft, AFTER_PARAMETERS, () => " ");
  draft = replaceCode(draft, BEFORE_NAME, () => " ");
  draft = replaceCode(draft, CALLING_CONVENTION, () => "(");
  return applyEdits(draft, [...draft.code.matchAll(WORDS)].flatMap(extraWords));
}

/** Edits for the macros that start a declaration, or that stand in place of one. */
function leadingMacros({ source, code }: Draft): Edit[] {
  const edits: Edit[] = [];
  const macro = new RegExp(
    String.raw`(\s*(?:(?:static|extern|inline|typedef|const)\s+)*)(${NAME}|[A-Z]{1,2}(?=\())([ \t]*\()?`,
    "y",
  );
  for (const start of code.matchAll(/^|[;{}]|\b(?:public|protected|private)\s*:/g)) {
    macro.lastIndex = start.index + start[0].length;
    for (let match = macro.exec(code); match; match = macro.exec(code)) {
      const [, before = "", name = "", call] = match;
      const from = match.index + before.length;
      const to = call ? endOfBrackets(code, macro.lastIndex - 1) : macro.lastIndex;
      if (to === undefined) return edits;
      const [, gap = "", next = ""] = /^(\s*)(\w+\s*\(|\S)?/.exec(code.slice(to, to + 2000)) ?? [];
      const isReturnType = /^\w*[a-z]\w*\s*\($/.test(next) && !/\n\s*\n/.test(gap);
      const endsLine = gap.includes("\n") && before.trim() === "";
      if (endsLine && /^([\w}~[]|$)/.test(next) && !isReturnType) {
        // With its comment, which would otherwise join the line to the next declaration.
        macro.lastIndex = to + gap.indexOf("\n");
        edits.push({ from, to: macro.lastIndex });
        continue;
      }
      // A name of one or two letters may be that of a constructor.
      if (!call || !MACRO.test(name)) break;
      const values = source.slice(macro.lastIndex, to - 1);
      if (next === "{") edits.push(...definedBy(name, values).map((text) => ({ from, to, text })));
      else if (/^[;=]/.test(next)) edits.push({ from, to, text: before.trim() ? `int ${name}()` : `${name}()` });
      else if (/^[\w*&]/.test(next)) edits.push({ from, to, text: `${name} ` });
      break;
    }
  }
  return edits;
}

/** A head for the function that a macro defines: `TEST(Cart, Adds)` is `Cart::Adds`, and `TEST_CASE("a b")` is `a_b`. */
function definedBy(macro: string, values: string): string[] {
  const title = /^\s*(?:\w+\s*,\s*)?"((?:\\.|[^"\\])*)"/.exec(values)?.[1];
  const words = /^\s*([A-Za-z_]\w*)\s*(?:,\s*(\w+)\s*$|,|$)/.exec(values)?.slice(1) ?? [];
  const name = (title ? [title] : words).flatMap((word) => (word && asName(word)) || []).join("::");
  return name && !BUILT_IN.test(name) ? [`${macro} ${name}()`] : [];
}

/** A declaration has one type and one name. Where a row of words has more, those that look like macros are macros. */
function extraWords({ 0: row, index, input: code }: RegExpExecArray): Edit[] {
  const words = [...row.matchAll(/\S+/g)].map(({ 0: word, index: at }) => ({ word, from: index + at }));
  const macros = words.filter(({ word }) => MACRO.test(word));
  if (macros.length === 0) return [];
  const has = (pattern: RegExp) => words.some(({ word }) => pattern.test(word));
  const after = code.slice(index + row.length, index + row.length + 200).trimStart();
  const before = code.slice(Math.max(0, index - 200), index).trimEnd();
  const isTypeBefore = /[*&]$/.test(before) || (/[^-]>$/.test(before) && !/\btemplate\b[^;{}]*$/.test(before));
  const isNameAfter = /^[*&<]/.test(after) && !has(/operator$/);
  const definesType = has(/^(class|struct|union|enum)$/) && /^[{:]/.test(after);
  const names = words.filter(({ word }) => ![BUILT_IN, STARTS_DECLARATION, QUALIFIER].some((it) => it.test(word)));
  const expected = Number(!isTypeBefore && !has(BUILT_IN)) + Number(!isNameAfter && !definesType);
  const isBeforeKeyword = macros[0] === words[0] && STARTS_DECLARATION.test(words[1]?.word ?? "");
  const extra = Math.max(names.length - expected, Number(isBeforeKeyword));
  return macros.slice(0, extra).map(({ word, from }) => {
    const end = from + word.length;
    return { from, to: (code[end] === "(" && endOfBrackets(code, end)) || end };
  });
}
