import { isImportLine, type Line } from "../../symbols/parts.js";
import { isBlank } from "../../symbols/text.js";
import { HEADER } from "../../symbols/walk.js";

/** Comments that open or close a range of lines, such as `fmt: off`. */
const RANGE_PRAGMA =
  /\b(eslint-(disable|enable)(?!-)|ts-nocheck|ignore[- ](start|stop|end|all|file)|(fmt|isort|yapf|formatter|checkstyle|spotless|rubocop|phpcs): ?(on|off|split|disable|enable|todo)|clang-format o(n|ff)|NOLINT(BEGIN|END)|ReSharper (disable|restore)(?! once)|codeCoverageIgnore(Start|End)|pylint: ?(dis|en)able=)|^\s*(\/\/|#)\s*#?(end)?region\b|\b(begin|end) generated\b/i;

/** Whether a line only says something about the code below it: a comment, an attribute or a decorator. */
export function isLeading(line: Line): boolean {
  // An outline does not look for comments inside an import.
  return (
    line.comment ||
    line.prefix ||
    (isImportLine(line) && /^\s*(\/\/|\/\*|\*\/?(\s|$)(?!as\b)|#(?!\[.*;|\s*include\s*["<]))/.test(line.text))
  );
}

/** Lines that one side added at some place, and the line above them. */
export interface Addition {
  lines: Line[];
  above: Line | undefined;
}

/** Whether the lines continue what is above them: they start with a file's header, or a note on the previous line. */
function mustBeFirst({ lines, above }: Addition): boolean {
  if (!above) return lines.some((line) => line.comment && HEADER.test(line.text));
  const next = lines.find((line) => !line.comment);
  return lines[0]?.comment === true && !isBlank(above.text) && next !== undefined && isBlank(next.text);
}

/** Returns a test for the leading lines that are not inside one of the added declarations. */
function isOuterLeading(lines: Line[]): (line: Line) => boolean {
  const indent = (line: Line) => (isBlank(line.text) ? Infinity : line.text.search(/\S/));
  const least = lines.reduce((min, line) => Math.min(min, indent(line)), Infinity);
  // The later lines of a block comment are indented by one more column.
  return (line) => isLeading(line) && indent(line) <= least + 1;
}

/** Whether the lines affect what is below them. */
export function mustBeLast({ lines }: Addition): boolean {
  const isOuter = isOuterLeading(lines);
  const last = lines.findLast((line) => !isBlank(line.text));
  return (last !== undefined && isOuter(last)) || lines.some((line) => isOuter(line) && RANGE_PRAGMA.test(line.text));
}

/** Whether the lines have a comment that stands by itself, and so is a heading for all that follows. */
function hasHeading({ lines }: Addition): boolean {
  const isOuter = isOuterLeading(lines);
  return lines.some((line, index) => {
    const next = lines[index + 1];
    const documents = line.parts.some((part) => part.role === "symbol" && part.members.length === 0);
    return isOuter(line) && !documents && next !== undefined && isBlank(next.text);
  });
}

function startsWithComment({ lines }: Addition): boolean {
  return lines.find((line) => !isBlank(line.text))?.comment === true;
}

/**
 * Puts two additions at one place in an order in which neither comes between a line and what that line belongs to.
 * Undefined if there is no such order. Where both orders work, `a` is first, unless `b` has the lower `rank`.
 */
export function arrange<T extends Addition>(a: T, b: T, rank: (addition: T) => number): [T, T] | undefined {
  const orders: [T, T][] = [
    [a, b],
    [b, a],
  ];
  const valid = orders.filter(([upper, lower]) => !mustBeLast(upper) && !mustBeFirst(lower));
  const capturesOther = ([upper, lower]: [T, T]) =>
    hasHeading(upper) && !mustBeFirst(upper) && !(hasHeading(lower) && startsWithComment(lower));
  const [one, other] = valid.filter((order) => !capturesOther(order));
  return one && other && rank(b) < rank(a) ? other : one;
}
