import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { FileChange } from "../../src/api/page-types.js";
import { useAction } from "../act.js";
import { call } from "../api.js";
import { count, truncate } from "../format.js";
import { useLoad } from "../load.js";
import { Problem } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { isPlainFile } from "./facts.js";
import { Lines, type Look } from "./lines.js";
import { type Gap, gapsOf, type Hunk, type Line, linesIn } from "./patch.js";

const step = 20;

interface GapProps {
  gap: Gap;
  heading?: string;
  /** The id of the new file's content. */
  id: string;
  look: Look;
  onShown?(lines: Line[]): void;
}

/** Unchanged lines, which are shown on request from either end. */
function Hidden({ gap, heading = "", id, look, onShown }: GapProps) {
  const [hidden, setHidden] = useState<Line[]>();
  const [shown, setShown] = useState<{ top: Line[][]; bottom: Line[][] }>({ top: [], bottom: [] });
  const { busy, error, run } = useAction();
  const left = hidden?.length ?? (gap.last === undefined ? undefined : gap.last - gap.first + 1);
  const show = async (end: "top" | "bottom", amount: number) => {
    const lines = [...(hidden ?? linesIn(gap, (await call("GET /v1/files/{id}", { id })).text))];
    const taken = end === "top" ? lines.splice(0, amount) : lines.splice(-amount);
    setHidden(lines);
    setShown({ ...shown, [end]: end === "top" ? [...shown.top, taken] : [taken, ...shown.bottom] });
    onShown?.(taken);
  };
  const button = (label: string, icon: "up" | "down" | "unfold", end: "top" | "bottom", amount: number) => (
    <button
      type="button"
      class="quiet"
      title={label}
      aria-label={label}
      disabled={busy !== undefined}
      onClick={() => run("show", () => show(end, amount))}
    >
      <Icon name={icon} />
    </button>
  );
  const isLong = left === undefined || left > step;
  const draw = (lines: Line[]) => (
    <Lines key={lines[0]?.after} lines={lines} look={{ ...look, when: lines.length > step ? "near" : "now" }} />
  );
  return (
    <>
      {shown.top.map(draw)}
      {left !== 0 && (
        <div class="hunk">
          <span class="more-lines">
            {isLong && gap.first > 1 && button(`Show the next ${step} lines`, "down", "top", step)}
            {isLong && gap.last !== undefined && button(`Show the ${step} lines above`, "up", "bottom", step)}
            {button(left ? `Show ${count(left, "unchanged line")}` : "Show the rest", "unfold", "top", Infinity)}
          </span>
          <code class="clip">{truncate(heading)}</code>
        </div>
      )}
      {error && <Problem error={error} />}
      {shown.bottom.map(draw)}
    </>
  );
}

interface Props extends Pick<GapProps, "onShown"> {
  file: FileChange;
  hunks: Hunk[];
  look: Omit<Look, "painter">;
}

export function Hunks({ file, hunks, look: given, onShown }: Props) {
  const { path, before, after } = file;
  // Without its colours the diff can still be read, so a failure to load them is not shown.
  const painter = useLoad(path, async () => (await import("./paint.js")).painterFor(path)).data;
  const look = { ...given, painter };
  const id = isPlainFile(before) && isPlainFile(after) ? after?.id : undefined;
  const gaps = useMemo(() => gapsOf(hunks), [hunks]);
  return (
    <div class={`lines ${look.layout}${isPlainFile(after ?? before) ? "" : " of-link"}`}>
      {gaps.map((gap, index) => {
        const hunk = hunks[index];
        return (
          <Fragment key={index}>
            {gap && id && <Hidden {...{ gap, id, look, onShown }} heading={hunk?.heading} />}
            {hunk && <Lines lines={hunk.lines} look={look} />}
          </Fragment>
        );
      })}
    </div>
  );
}
