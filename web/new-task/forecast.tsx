import type { TaskDefaults } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { useLoad } from "../load.js";
import { Await, Notice } from "../parts/basics.js";
import { Party } from "../parts/task.js";
import { useSettled } from "../typed.js";

/** Whom the task would wait for or stack on, if it was started now. */
export function Forecast({ patterns, land }: { patterns: string[]; land: TaskDefaults["land"] }) {
  const write = useSettled(patterns.join("\n"));
  const load = () => call("GET /v1/new-task/forecast", { write, land });
  const loaded = useLoad("forecast", load, { version: `${land} ${write}`, onEvents: true });
  return (
    <section class="stack" aria-label="If it starts now">
      <Await loaded={loaded.error ? { error: loaded.error } : loaded}>
        {({ message, notes = [], waitsFor, stacksOn }) => (
          <>
            <Notice tone={waitsFor.length > 0 ? "amber" : stacksOn.length > 0 ? "blue" : "green"} title={message}>
              {notes.map((note) => (
                <p key={note}>{note}</p>
              ))}
            </Notice>
            <div class="parties">
              {waitsFor.map(({ task, path }) => (
                <Party key={task.id} label={`Waits for ${path} of`} task={task} />
              ))}
              {stacksOn.map((task) => (
                <Party key={task.id} label="On top of" task={task} />
              ))}
            </div>
          </>
        )}
      </Await>
    </section>
  );
}
