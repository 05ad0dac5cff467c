// Which address shows which page. `src/server/pages.ts` lists the same addresses.

import type { ComponentType } from "preact";
import { BoardPage } from "./board/board.js";
import type { Desk } from "./desk.js";
import { InboxPage } from "./inbox/page.js";
import { useLoad } from "./load.js";
import { Await, Empty } from "./parts/basics.js";
import { useTitle } from "./router.js";
import { TaskPage } from "./task/task.js";

/** A page whose script is loaded when it is first opened, so that the first script stays small. */
function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  return (props) => {
    const loaded = useLoad("script", async () => ({ Loaded: await load() }));
    // A browser remembers an import that has failed, until the page is reloaded.
    return (
      <Await loaded={{ ...loaded, reload: () => location.reload() }}>{({ Loaded }) => <Loaded {...props} />}</Await>
    );
  };
}

const EditorPage = lazy(async () => (await import("./editor/page.js")).EditorPage);
const NewTaskPage = lazy(async () => (await import("./new-task/page.js")).NewTaskPage);
const PullsPage = lazy(async () => (await import("./pulls/pulls.js")).PullsPage);
const ReviewPage = lazy(async () => (await import("./review/page.js")).ReviewPage);

function NoPage() {
  useTitle("No such page");
  return (
    <Empty icon="alert" title="There is no such page">
      <a href="/">Go to the board</a>
    </Empty>
  );
}

export function Page({ url: { pathname, searchParams: query }, desk }: { url: URL; desk: Desk }) {
  const [, section, id] = /^\/(tasks|review)\/([^/]+)$/.exec(pathname) ?? [];
  if (id)
    return section === "tasks" ? (
      <TaskPage key={id} id={id} desk={desk} />
    ) : (
      <ReviewPage key={id} task={id} desk={desk} />
    );
  if (pathname === "/") return <BoardPage desk={desk} />;
  if (pathname === "/checkpoints") return <InboxPage desk={desk} />;
  if (pathname === "/new") return <NewTaskPage repository={desk.board.repository} />;
  if (pathname === "/pulls") return <PullsPage desk={desk} />;
  if (pathname === "/resolve/factory-conflicts")
    return <EditorPage key={String(query)} query={query} repository={desk.board.repository} />;
  return <NoPage />;
}
