import { useMemo } from "preact/hooks";
import type { LogEntry, Standing } from "../../src/api/page-types.js";
import { useAction } from "../act.js";
import { useLoad } from "../load.js";
import { Await, Problem } from "../parts/basics.js";
import { Tell } from "./tell.js";
import { type Entries, Transcript } from "./transcript.js";

const speakers: { [Kind in LogEntry["kind"]]?: string } = { person: "You", agent: "Agent" };

function Entry({ entry: { kind, text } }: { entry: LogEntry }) {
  return (
    <li class={`said by-${kind}`}>
      {speakers[kind] && <span class="label">{speakers[kind]}</span>}
      {kind === "output" || kind === "tool" ? <pre>{text || " "}</pre> : <p class="prose">{text}</p>}
    </li>
  );
}

function EntryList({ part }: { part: Entries }) {
  // Most polls bring nothing, and the list may be long.
  const list = () => part.entries.map((entry, index) => <Entry key={part.from + index} entry={entry} />);
  return <ol>{useMemo(list, [part])}</ol>;
}

/** What the task's people, agent, set-up and checks have said, as `ambit logs` prints it. */
export function Conversation({ standing }: { standing: Standing }) {
  const { id, activity, needs } = standing.task;
  const transcript = useMemo(() => new Transcript(id), [id]);
  const loaded = useLoad(id, () => transcript.update(), { onEvents: true, everyMs: activity && !needs ? 250 : 5000 });
  const { busy, error, run } = useAction();
  const showEarlier = () => run("earlier", () => transcript.loadEarlier().then(loaded.reload));
  return (
    <section class="panel conversation" aria-label="Conversation">
      <header>
        <h2>Conversation</h2>
      </header>
      <Await loaded={loaded}>
        {(part) => (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
          <section class="scroller" aria-label="What was said" tabIndex={0}>
            <div>
              {part.from > 0 && (
                <button type="button" class="quiet more" disabled={busy !== undefined} onClick={showEarlier}>
                  Show earlier
                </button>
              )}
              {error && <Problem error={error} />}
              <EntryList part={part} />
            </div>
          </section>
        )}
      </Await>
      <Tell standing={standing} />
    </section>
  );
}
