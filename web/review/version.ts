import { useEffect, useState } from "preact/hooks";
import type { Changes, FileChange } from "../../src/api/page-types.js";
import { call } from "../api.js";
import { type Loaded, useLoad } from "../load.js";

export interface Version extends Changes {
  commit: string;
}

export interface Opened extends Loaded<Version> {
  /** The proposal to which an answer may be given: the latest, if its change is the one on the page. */
  answerable?: string;
  /** Set if the task has a different change now. */
  openNewer?(): void;
}

function isSameChange(a: Changes, b: Changes): boolean {
  const prints = ({ files }: Changes) =>
    files
      .map(({ fingerprint }) => fingerprint)
      .sort()
      .join();
  return prints(a) === prints(b);
}

/**
 * Keeps the version that was first shown until the person opens a newer one. A proposal that was only carried onto a
 * newer base has the same change, so it needs no second reading.
 */
export function useVersion(task: string, commit: string | undefined): Opened {
  const latest = useLoad(String(commit), async () =>
    commit ? { ...(await call("GET /v1/tasks/{task}/changes", { task, commit })), commit } : undefined,
  );
  const [kept, keep] = useState<Version>();
  const isCurrent = latest.data !== undefined && (!kept || isSameChange(kept, latest.data));
  useEffect(() => void (isCurrent && keep(latest.data)), [isCurrent, latest.data]);
  if (isCurrent) return { ...latest, answerable: commit };
  // A proposal that was replaced while it loaded is no error: the next one is about to be asked for.
  const error = latest.error?.code === "head_moved" ? undefined : latest.error;
  return { ...latest, error, data: kept, openNewer: latest.data && (() => keep(latest.data)) };
}

export function loadChanges(task: string, commit: string, isSince: boolean, only?: FileChange): Promise<Changes> {
  const sinceReview = isSince ? "true" : undefined;
  return call("GET /v1/tasks/{task}/changes", { task, commit, sinceReview, path: only?.path });
}
