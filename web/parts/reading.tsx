import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Changes, FileChange } from "../../src/api/page-types.js";
import { type ApiError, asApiError, call } from "../api.js";
import { Notice, Problem } from "./basics.js";
import { Diff } from "./diff.js";

/** The version that was opened, by task or card. It outlives a card, which is gone while an agent works again. */
const opened = new Map<string, string>();

export interface Readable {
  subject: string;
  version: string;
  /** Loads the diff of that very version. */
  load(): Promise<Changes>;
  opens?(file: FileChange): boolean;
}

/** The diff of the frozen proposal. An answer applies to that, even if the workspace has changed since. */
export function proposalOf(task: string, commit: string): Readable {
  const load = () => call("GET /v1/tasks/{task}/changes", { task, of: "proposal", commit });
  return { subject: task, version: commit, load };
}

export interface Reading {
  /** Whether the diff of the current version is on the page, so that an answer may be given. */
  isShown: boolean;
  view: ComponentChildren;
}

/** Shows the diff that an answer is about. A newer version never takes its place until the person opens it. */
export function useReading(readable: Readable | undefined): Reading {
  const { subject = "", version } = readable ?? {};
  const [tries, setTries] = useState(0);
  const [loaded, setLoaded] = useState<{ version?: string; changes?: Changes; error?: ApiError }>({});
  const isNewer = version !== undefined && (opened.get(subject) ?? version) !== version;
  useEffect(() => {
    if (!readable || isNewer) return;
    let isStopped = false;
    readable.load().then(
      (changes) => {
        if (isStopped) return;
        opened.set(subject, readable.version);
        setLoaded({ version, changes });
      },
      (error) => isStopped || setLoaded({ version, error: asApiError(error) }),
    );
    return () => {
      isStopped = true;
    };
  }, [subject, version, isNewer, tries]);

  if (!readable) return { isShown: true, view: null };
  const open = () => {
    opened.set(subject, readable.version);
    setLoaded({});
    setTries(tries + 1);
  };
  const openButton = (label: string) => (
    <button type="button" onClick={open}>
      {label}
    </button>
  );
  const without = (view: ComponentChildren) => ({ isShown: false, view });
  if (isNewer)
    return without(
      <Notice tone="amber" title="This has changed since you opened it.">
        {openButton("Open the new version")}
      </Notice>,
    );
  const { changes, error } = loaded.version === version ? loaded : {};
  if (error) return without(<Problem error={error}>{openButton("Load the diff again")}</Problem>);
  if (!changes) return without(<p class="loading">Loading…</p>);
  if (changes.missing) return without(<p>{changes.message}</p>);
  return { isShown: true, view: <Diff key={version} files={changes.files} opens={readable.opens} /> };
}
