import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ApiError } from "../api.js";
import type { Loaded } from "../load.js";
import { Icon, type IconName } from "./icons.js";

export type Tone = "grey" | "blue" | "violet" | "amber" | "green" | "red";

export function Badge({ tone = "grey", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, title, children }: { tone: Tone; title: string; children?: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "red" ? "alert" : "status"}>
      <Icon name={tone === "green" ? "check" : tone === "blue" ? "clock" : "alert"} />
      <div>
        <p class="prose strong">{title}</p>
        {children}
      </div>
    </div>
  );
}

export function Problem({ error, children }: { error: ApiError; children?: ComponentChildren }) {
  return (
    <Notice tone="red" title={error.message}>
      {error.hints.map((hint) => (
        <p key={hint}>{hint}</p>
      ))}
      {children}
    </Notice>
  );
}

/**
 * Shows loaded data, or why there is none. If a refresh fails, the last data stays below the error. A server that is
 * out of reach is left to the banner above the page.
 */
export function Await<Data>({ loaded, children }: { loaded: Loaded<Data>; children(data: Data): ComponentChildren }) {
  const { data, error, reload } = loaded;
  if (!data && !error) return <p class="loading">Loading…</p>;
  return (
    <>
      {error && !(data && error.code === "offline") && (
        <Problem error={error}>
          {reload && (
            <button type="button" onClick={reload}>
              Try again
            </button>
          )}
        </Problem>
      )}
      {data && children(data)}
    </>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Commands({ lines }: { lines: string[] }) {
  return <pre class="commands">{lines.join("\n")}</pre>;
}

/** Scrollable text. It can take the focus, so that it can be scrolled with the keyboard. */
export function Output({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section class="output" aria-label={label} tabIndex={0}>
      <pre>{children}</pre>
    </section>
  );
}

/** A long list is drawn a page at a time, so that no update blocks the main thread. */
export function Paged<Item>(props: { items: Item[]; size: number; children(items: Item[]): ComponentChildren }) {
  const [shown, setShown] = useState(props.size);
  const rest = props.items.length - shown;
  return (
    <>
      {props.children(props.items.slice(0, shown))}
      {rest > 0 && (
        <button type="button" class="quiet more" onClick={() => setShown(shown + props.size)}>
          Show {Math.min(rest, props.size)} more of {rest.toLocaleString("en")}
        </button>
      )}
    </>
  );
}

export function Panel({ title, aside, children }: { title: string; aside?: string; children: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <p class="muted">{aside}</p>}
      </header>
      {children}
    </section>
  );
}

export function Paths({ label, paths, limit = 8 }: { label: string; paths: string[]; limit?: number }) {
  if (paths.length === 0) return null;
  return (
    <ul class="scope" aria-label={label}>
      {paths.slice(0, limit).map((path) => (
        <li key={path} class="chip">
          {path}
        </li>
      ))}
      {paths.length > limit && <li class="muted">+{paths.length - limit}</li>}
    </ul>
  );
}

export function PageHead({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <header class="page-head">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

export function Filter({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  return (
    <input
      type="search"
      class="filter"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
