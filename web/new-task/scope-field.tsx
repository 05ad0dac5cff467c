import { useState } from "preact/hooks";
import type { Completions } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { useLoad } from "../load.js";
import { Icon, type IconName } from "../parts/icons.js";

interface Props {
  patterns: string[];
  /** What is typed and not added yet. */
  text: string;
  onChange(patterns: string[], text: string): void;
}

interface Option {
  pattern: string;
  kind: IconName;
}

function optionsOf({ completions }: Completions, text: string): Option[] {
  const isFolder = completions[0]?.pattern === text && completions[0].kind === "folder";
  return isFolder ? [{ pattern: `${text}**`, kind: "pattern" }, ...completions.slice(1)] : completions;
}

/** A list of patterns, with completion. A folder opens when it is chosen, and anything else is added. */
export function ScopeField({ patterns, text, onChange }: Props) {
  const [isOpen, setOpen] = useState(false);
  const [chosen, choose] = useState<string>();
  const load = async () => optionsOf(await call("GET /v1/new-task/completions", { text: text.slice(0, 1000) }), text);
  const { data = [] } = useLoad("completions", load, { version: text });
  const options = isOpen ? data.filter(({ pattern }) => !patterns.includes(pattern)) : [];
  const index = options.findIndex(({ pattern }) => pattern === chosen);
  const type = (text: string) => {
    onChange(patterns, text);
    choose(undefined);
    setOpen(true);
  };
  const add = (pattern: string) => {
    onChange([...new Set([...patterns, pattern])], "");
    choose(undefined);
    setOpen(false);
  };
  const take = ({ pattern, kind }: Option) => (kind === "folder" ? type : add)(pattern);
  const move = (by: number) => {
    setOpen(true);
    choose(options.at((Math.max(index, by < 0 ? 0 : -1) + by) % options.length)?.pattern);
  };
  const option = options[index];
  const keys: Record<string, (() => void) | undefined> = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    Enter: () => (option ? take(option) : text.trim() && add(text.trim())),
    Tab: option && (() => type(option.pattern)),
    Escape: () => setOpen(false),
    Backspace: text === "" ? () => onChange(patterns.slice(0, -1), "") : undefined,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const handle = event.ctrlKey || event.metaKey || event.shiftKey ? undefined : keys[event.key];
    if (handle) event.preventDefault();
    handle?.();
  };
  return (
    <div class="scope-field">
      {patterns.map((pattern) => (
        <span key={pattern} class="chip with-icon">
          {pattern}
          <button
            type="button"
            class="quiet"
            aria-label={`Remove ${pattern}`}
            onClick={() => onChange(patterns.toSpliced(patterns.indexOf(pattern), 1), text)}
          >
            <Icon name="cross" />
          </button>
        </span>
      ))}
      <input
        id="scope"
        role="combobox"
        aria-expanded={options.length > 0}
        aria-controls="completions"
        aria-autocomplete="list"
        aria-activedescendant={option && `completion-${index}`}
        aria-describedby="scope-help"
        autocomplete="off"
        spellcheck={false}
        placeholder={patterns.length > 0 ? "" : "A file, a folder or a pattern"}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <div id="completions" role="listbox" aria-label="Paths and symbols" hidden={options.length === 0}>
        {options.map((it, at) => (
          <div
            key={it.pattern}
            id={`completion-${at}`}
            role="option"
            tabIndex={-1}
            aria-selected={it === option}
            // On a click, the field would lose the focus and close the list first.
            onMouseDown={(event) => {
              event.preventDefault();
              take(it);
            }}
          >
            <Icon name={it.kind} />
            <code>{it.pattern}</code>
          </div>
        ))}
      </div>
    </div>
  );
}
