import { useState } from "preact/hooks";
import type { TaskSummary } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { describeEntry } from "../format.js";
import { useLoad } from "../load.js";
import { hasEnded } from "../parts/task.js";
import { useSettled } from "../typed.js";

/** As many ended tasks as the board's own reply has. */
const recentTasks = 10;
const step = 20;

function matches({ id, name = "", intent, holder, scope }: TaskSummary, wanted: string): boolean {
  return [id, name, intent, holder, ...scope.map(describeEntry)].some((text) => text.toLowerCase().includes(wanted));
}

/** The tasks that match a filter. The server adds the older ones, and those whose claim covers a typed path. */
export function useSearch(tasks: TaskSummary[], filter: string) {
  const text = useSettled(filter);
  const [limit, setLimit] = useState(recentTasks);
  const isAsked = text !== "" || limit > recentTasks;
  const load = async () => (isAsked ? call("GET /v1/search", { text: text.slice(0, 1000), limit }) : undefined);
  const version = [limit, ...tasks.filter(hasEnded).map(({ id }) => id), tasks.length].join();
  const loaded = useLoad(text, load, { version });
  const found = text === filter ? loaded.data : undefined;
  const open = new Set(found?.open);
  const shown = tasks.filter((task) => open.has(task.id) || matches(task, filter.toLowerCase()));
  const ids = new Set(shown.map(({ id }) => id));
  const hasMore = found ? found.hasMore : !filter && tasks.filter(hasEnded).length >= recentTasks;
  return {
    shown: [...shown, ...(found?.ended ?? []).filter(({ id }) => !ids.has(id))],
    error: loaded.error,
    showOlder: hasMore ? () => setLimit(limit + step) : undefined,
  };
}
