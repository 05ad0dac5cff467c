import { Notice } from "../parts/basics.js";
import type { Draft } from "./draft.js";
import { Folded } from "./kept-drafts.js";

interface Props {
  draft: Draft;
  onUse(text: string): void;
  onChange(): void;
}

export function OtherDrafts({ draft, onUse, onChange }: Props) {
  const { others } = draft;
  if (others.length === 0) return null;
  return (
    <div class="other-drafts">
      {others.map((other) => {
        const { isOutdated } = other;
        const title = isOutdated
          ? "This file has changed on one side since you worked on it, so your draft was not applied."
          : "Another tab has other work on this file.";
        const discard = () => {
          draft.discard(other);
          onChange();
        };
        return (
          <Notice key={other.key} tone="amber" title={title}>
            <Folded label={isOutdated ? "What you had" : "What it has"} text={other.text} />
            <div class="actions">
              {!isOutdated && (
                <button type="button" onClick={() => onUse(other.text)}>
                  Use it here
                </button>
              )}
              <button type="button" onClick={discard}>
                Discard it
              </button>
            </div>
          </Notice>
        );
      })}
    </div>
  );
}
