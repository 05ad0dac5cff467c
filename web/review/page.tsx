import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Changes, FileChange, Reviewing } from "../../src/api/page-types.js";
import type { Desk } from "../desk.js";
import { count, firstLine } from "../format.js";
import { type Loaded, useLive, useLoad } from "../load.js";
import { Await, Empty, Filter, Notice } from "../parts/basics.js";
import { PhaseBadge, TaskLink } from "../parts/task.js";
import { useParameter, useTitle } from "../router.js";
import { useTyped } from "../typed.js";
import { Answers } from "./answers.js";
import { Beside, maxTitleLength } from "./beside.js";
import { KeyHelp, Switch } from "./controls.js";
import { Files } from "./files.js";
import { keepPlace, listenForKeys } from "./keys.js";
import { marksOf } from "./marks.js";
import { useNotebook } from "./notebook.js";
import { Newer, State } from "./state.js";
import { FileTree, inTreeOrder } from "./tree.js";
import { loadChanges, useVersion } from "./version.js";

function Head({ review: { standing }, files }: { review: Reviewing; files: FileChange[] }) {
  const { task } = standing;
  const sum = (field: "added" | "removed") => files.reduce((sum, file) => sum + file[field], 0).toLocaleString("en");
  return (
    <header class="review-head">
      <h1>{firstLine(task.intent, maxTitleLength)}</h1>
      <p class="meta">
        <TaskLink id={task.id} />
        <PhaseBadge task={task} />
        <span>
          {task.holder}, for <code>{task.target}</code>
        </span>
        {files.length > 0 && (
          <span class="with-icon">
            <span>{count(files.length, "file")}</span>
            <span class="plus">+{sum("added")}</span>
            <span class="minus">−{sum("removed")}</span>
          </span>
        )}
      </p>
    </header>
  );
}

/** The bar may wrap, and what sticks below it must know its height. */
function measureBar(bar: HTMLElement | null) {
  if (!bar) return;
  const observer = new ResizeObserver(() => bar.parentElement?.style.setProperty("--bar", `${bar.offsetHeight}px`));
  observer.observe(bar);
  return () => observer.disconnect();
}

function Review({ review }: { review: Reviewing }) {
  const { id: task } = review.standing.task;
  const notebook = useNotebook(task);
  const opened = useVersion(task, review.proposal);
  const { data: version, answerable, openNewer } = opened;
  const [since, setSince] = useParameter("since");
  const [layout, setLayout] = useTyped("layout");
  const [filter, setFilter] = useState("");
  useLayoutEffect(listenForKeys, []);

  const isSince = since !== "" && version !== undefined;
  const partial = useLoad(`${isSince} ${version?.commit}`, async () =>
    isSince ? loadChanges(task, version.commit, true) : undefined,
  );
  const loaded = (isSince ? partial : opened) as Loaded<Changes>;
  const files = useMemo(() => inTreeOrder(loaded.data?.files ?? []), [loaded.data]);
  const matching = files.filter(({ path, from = "" }) =>
    `${path} ${from}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const marks = marksOf(notebook, version, files);
  const seen = files.filter(marks.isSeen).length;
  const load = async (file: FileChange) => (await loadChanges(task, version?.commit ?? "", isSince, file)).files[0];
  return (
    <div class="review-page">
      <Head review={review} files={version?.files ?? []} />
      <div class="review-bar" ref={measureBar}>
        {(review.hasEarlier || isSince) && (
          <Switch
            label="What is shown"
            names={["Whole change", "Since my last review"]}
            isOn={isSince}
            shortcut="d"
            onChange={(isOn) => setSince(isOn ? "review" : "")}
          />
        )}
        <Switch
          label="Layout"
          names={["Unified", "Side by side"]}
          isOn={layout === "split"}
          shortcut="s"
          onChange={(isOn) => {
            keepPlace();
            setLayout(isOn ? "split" : "");
          }}
        />
        <p class="with-icon muted">
          <progress aria-label="Files seen" max={files.length || 1} value={seen} />
          {seen} of {files.length} seen
        </p>
        <KeyHelp />
        <span class="grow" />
        <Answers {...{ review, notebook, version, openNewer }} proposal={loaded.data && answerable} />
        {openNewer && <Newer open={openNewer} />}
      </div>
      <div class="review-side">
        <Beside review={review} isCurrent={!version || answerable !== undefined} />
        {files.length > 0 && (
          <div class="panel file-list">
            <Filter label="Filter the files" value={filter} onChange={setFilter} />
            <FileTree files={matching} marks={marks} />
          </div>
        )}
      </div>
      <div class="stack">
        <State review={review} />
        {review.proposal || version ? (
          <Await loaded={loaded}>
            {({ message, notes = [] }) => (
              <>
                {notes.map((note) => (
                  <Notice key={note} tone="grey" title={note} />
                ))}
                {matching.length === 0 && <p class="panel pad muted">{message || "No file matches the filter."}</p>}
                <Files {...{ marks, notebook, load }} files={matching} layout={layout ? "split" : "unified"} />
              </>
            )}
          </Await>
        ) : (
          <Empty icon="inbox" title="It has proposed nothing">
            <p>Its change appears here when it does.</p>
          </Empty>
        )}
      </div>
    </div>
  );
}

export function ReviewPage({ task, desk }: { task: string; desk: Desk }) {
  // A process that dies writes no event, but changes the board's count.
  const loaded = useLive("GET /v1/tasks/{task}/review", { task }, { version: desk.board.decisions });
  useTitle(`Review ${loaded.data?.standing.task.name ?? task}`);
  return <Await loaded={loaded}>{(review) => <Review review={review} />}</Await>;
}
