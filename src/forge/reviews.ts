// What people have said in the reviews of a pull request.

export interface Remark {
  /** Unique among all kinds of remark. */
  id: string;
  author: string;
  body: string;
  /** The file and line that it is about. */
  place?: string;
}

type Account = { login: string } | null | undefined;

export interface WireReview {
  id: number | bigint;
  user: Account;
  body: string;
  state: string;
  /** Only Gitea has this. GitHub has a state for it. */
  dismissed?: boolean;
}

export interface WireLineComment {
  id: number | bigint;
  user: Account;
  body: string;
  path: string;
}

/** A pending review is a draft, which the forge shows to its own author's token. */
export function stands({ state, dismissed }: WireReview): boolean {
  return !dismissed && !["PENDING", "DISMISSED", "REQUEST_REVIEW"].includes(state);
}

/** The words of an approval ask for nothing. */
export function fromReview({ id, user, body, state }: WireReview): Remark[] {
  return state === "APPROVED" ? [] : [{ id: `review ${id}`, author: user?.login ?? "", body }];
}

export function fromLineComment({ id, user, body, path }: WireLineComment, line?: number | null): Remark {
  return { id: `line ${id}`, author: user?.login ?? "", body, place: line ? `${path}:${line}` : path };
}
