import { hasCode } from "../base/errors.js";
import { type Ci, type Status, stateOf, tidyLog } from "./ci.js";
import type { Site } from "./forge.js";

export interface GiteaApi {
  /** The path of the repository in the API. */
  repo: string;
  get<T>(what: string, path: string): Promise<T>;
  text(what: string, path: string): Promise<string>;
  /** `path` ends in `?` or `&`. */
  list<T>(what: string, path: string): Promise<T[]>;
}

interface WireStatus {
  id: number;
  context: string;
  status: string;
  description: string;
  target_url: string;
}

interface Branch {
  enable_status_check: boolean;
  status_check_contexts: string[] | null;
}

type Linked = { id: number; html_url: string }[] | null;

const maxJobPages = 20;

/** Gitea Actions names a status "workflow / job (event)". */
const ofActions = /^(.+? \/ (.+)) \((?:push|pull_request\w*)\)$/;

export function giteaCi(site: Site, { repo, get, text, list }: GiteaApi): Ci {
  const what = "read the log of a job";

  /** A link has a run's number in its repository, and the API asks for its id. Only an owner may look that up. */
  async function runIdOf(commit: string, link: string): Promise<number | undefined> {
    try {
      const { workflow_runs } = await get<{ workflow_runs: Linked }>(what, `${repo}/actions/runs?head_sha=${commit}`);
      return workflow_runs?.find(({ html_url }) => link.startsWith(`${html_url}/`))?.id;
    } catch (error) {
      if (!hasCode(error, "forge-denied")) throw error;
      // The two may be the same. If not, that run has no job with this link.
      return Number(/\/actions\/runs\/(\d+)\//.exec(link)?.[1]);
    }
  }

  async function jobLog(commit: string, link: string): Promise<string> {
    const run = await runIdOf(commit, link);
    for (let page = 1; run && page <= maxJobPages; page++) {
      const { jobs } = await get<{ jobs: Linked }>(what, `${repo}/actions/runs/${run}/jobs?limit=50&page=${page}`);
      const job = jobs?.find(({ html_url }) => html_url === link);
      if (job) return tidyLog(await text(what, `${repo}/actions/jobs/${job.id}/logs`));
      if (!jobs?.length) break;
    }
    return "";
  }

  function toStatus(commit: string, { id, context, status, description, target_url }: WireStatus): Status {
    const aliases = ofActions.exec(context)?.slice(1);
    // Actions reports a cancelled job as a failure, and in older versions a skipped one as a success.
    const word = (aliases && /^Has been (cancelled|skipped)$/.exec(description)?.[1]) ?? status;
    const url = target_url && URL.canParse(target_url, site.url) ? new URL(target_url, site.url).href : undefined;
    // Forgejo and older versions have no API for logs.
    const details = async () => [await jobLog(commit, url ?? "").catch((e) => (hasCode(e) ? "" : Promise.reject(e)))];
    return {
      id: String(id),
      name: context,
      aliases,
      state: stateOf(word),
      word,
      description,
      url,
      ...(aliases && { details }),
    };
  }

  return {
    async statuses(commit) {
      // Oldest first, so that a status which arrives between two pages moves no other.
      const path = `${repo}/commits/${commit}/statuses?sort=highestindex&`;
      const all = (await list<WireStatus>("read the statuses of a commit", path)).sort((a, b) => a.id - b.id);
      return [...new Map(all.map((status) => [status.context, status])).values()].map((it) => toStatus(commit, it));
    },
    async requiredStatuses(branch) {
      const path = `${repo}/branches/${branch.split("/").map(encodeURIComponent).join("/")}`;
      const { enable_status_check, status_check_contexts } = await get<Branch>(
        `read the protection of ${branch}`,
        path,
      );
      return ((enable_status_check && status_check_contexts) || []).map((name) => ({
        name: name.replace(/ \(pull_request\w*\)$/, " (push)"),
        isPattern: true,
      }));
    },
  };
}
