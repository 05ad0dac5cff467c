import type { Merging, WholeFile } from "../../src/api/page-types.js";

export type Sides = Map<string, "current" | "incoming">;

export function describeSide({ head, base }: Merging, file: WholeFile, side: "current" | "incoming"): string {
  const { name } = side === "current" ? head : base;
  const [kept] = file[side];
  if (kept === undefined) return `Delete it, as ${name} does`;
  return `Keep the version from ${name}${kept === file.path ? "" : `, as ${kept}`}`;
}

/** The conflicts that have no text to edit. */
export function WholeFiles({
  merging,
  sides,
  onChange,
}: {
  merging: Merging;
  sides: Sides;
  onChange(sides: Sides): void;
}) {
  return (
    <>
      {merging.wholeFiles.map((file) => (
        <div key={file.path} class="aside-note" role="radiogroup" aria-label={file.path}>
          <code class="strong">{file.path}</code>
          <p class="muted">{file.why}</p>
          {(["current", "incoming"] as const).map((side) => (
            <label key={side} class="with-icon">
              <input
                type="radio"
                name={file.path}
                checked={sides.get(file.path) === side}
                onChange={() => onChange(new Map(sides).set(file.path, side))}
              />
              {describeSide(merging, file, side)}
            </label>
          ))}
        </div>
      ))}
    </>
  );
}
