import { useState } from "preact/hooks";
import { useLive } from "../load.js";
import { Await, Output } from "../parts/basics.js";

function Tail({ task, name, isLive }: { task: string; name: string; isLive: boolean }) {
  const loaded = useLive("GET /v1/tasks/{task}/logs/{name}", { task, name }, { everyMs: isLive ? 700 : undefined });
  return (
    <Await loaded={loaded}>
      {({ text, cut }) => <Output label={name}>{(cut ? "…\n" : "") + (text || "Nothing has been printed.")}</Output>}
    </Await>
  );
}

/** Follows the newest log, unless another is chosen. */
export function Log({ task, files, isLive }: { task: string; files: string[]; isLive: boolean }) {
  const [chosen, choose] = useState<string>();
  const names = files.map((file) => file.slice(file.lastIndexOf("/") + 1));
  const name = chosen ?? names.at(-1);
  return (
    <section class="panel log" aria-label="Log">
      <header>
        <h2 class="grow">Log</h2>
        {names.length > 1 && (
          <select aria-label="Which log" value={name} onChange={(event) => choose(event.currentTarget.value)}>
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </header>
      {name ? (
        <Tail {...{ task, name, isLive }} />
      ) : (
        <p class="pad muted">This machine has no agent log for this task.</p>
      )}
    </section>
  );
}
