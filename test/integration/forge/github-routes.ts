// The part of GitHub's REST API that Ambit uses. Replies are the description's own examples, with the facts put in.

import { ciRoutes } from "./github-ci.js";
import { example } from "./github-description.js";

const templates = {
  pull: example("pull-request"),
  comment: example("issue-comment"),
  review: example("pull-request-review-items")[0],
  lineComment: example("pull-request-review-comment-items")[0],
  user: example("private-user-response-with-public-and-private-profile-information"),
};
const account = (login) => ({ ...templates.comment.user, login });
const label = (name) => ({ ...templates.pull.labels[0], name, archived_at: null, archived_by: null });
const notFound = [404, { message: "Not Found" }];

function wirePull(repo, { number, title, body, branch, base: into, fork, state, labels, mergeCommit, author }) {
  const { head, base } = templates.pull;
  const own = { ...base.repo, id: 1, default_branch: "main", full_name: repo.name };
  return {
    ...templates.pull,
    ...{ number, title, body, state, merged: Boolean(mergeCommit), user: account(author), labels: labels.map(label) },
    requested_teams: [],
    html_url: `${repo.url}/pull/${number}`,
    merged_at: mergeCommit ? templates.pull.merged_at : null,
    closed_at: state === "open" ? null : templates.pull.merged_at,
    merge_commit_sha: mergeCommit ?? templates.pull.merge_commit_sha,
    head: { ...head, ref: branch, repo: fork ? { ...own, id: 2 } : own },
    base: { ...base, ref: into, repo: own },
  };
}

const wireComment = ({ id, author, body }) => ({ ...templates.comment, id, body, user: account(author) });

function wireChange({ name, removed, by }, id) {
  const { url, node_id, created_at } = templates.comment;
  const event = removed ? "unlabeled" : "labeled";
  return {
    id,
    node_id,
    url,
    created_at,
    event,
    actor: account(by),
    commit_id: null,
    commit_url: null,
    performed_via_github_app: null,
    label: { name, color: "ededed" },
  };
}

const R = "/repos/{owner}/{repo}";
const onPull = (handle) => (request) => {
  const pull = request.repo.pulls[Number(request.path.pull_number ?? request.path.issue_number) - 1];
  return pull ? handle({ ...request, pull }) : notFound;
};

/** Each gives the status and the body. A list, or the field that `list` names, is cut into pages afterwards. */
export const routes = {
  ...ciRoutes,
  "GET /user": ({ user }) => [200, { ...templates.user, login: user }],
  [`GET ${R}/pulls`]: ({ repo, query }) => [
    200,
    repo.pulls.filter(({ state }) => state === (query.state ?? "open")).map((pull) => wirePull(repo, pull)),
  ],
  [`POST ${R}/pulls`]({ repo, body, user }) {
    if (!repo.tip(body.head) || repo.pulls.some(({ branch, state }) => branch === body.head && state === "open"))
      return [422, { message: "Validation Failed", documentation_url: "" }];
    return [201, wirePull(repo, repo.addPull({ ...body, branch: body.head, author: user }))];
  },
  [`GET ${R}/pulls/{pull_number}`]: onPull(({ repo, pull }) => [200, wirePull(repo, pull)]),
  [`PATCH ${R}/pulls/{pull_number}`]: onPull(({ repo, pull, body }) => [
    200,
    wirePull(repo, Object.assign(pull, body)),
  ]),
  [`GET ${R}/pulls/{pull_number}/reviews`]: onPull(({ pull }) => [
    200,
    pull.reviews.map(({ author, onLines, ...review }) => ({ ...templates.review, ...review, user: account(author) })),
  ]),
  [`GET ${R}/pulls/{pull_number}/comments`]: onPull(({ pull }) => [
    200,
    pull.reviews.flatMap(({ id, author, onLines }) =>
      onLines.map((line) => ({ ...templates.lineComment, ...line, pull_request_review_id: id, user: account(author) })),
    ),
  ]),
  [`GET ${R}/issues/{issue_number}/comments`]: onPull(({ pull }) => [200, pull.comments.map(wireComment)]),
  [`POST ${R}/issues/{issue_number}/comments`]: onPull(({ repo, pull, body, user }) => [
    201,
    wireComment(repo.addComment(pull, user, body.body)),
  ]),
  [`PATCH ${R}/issues/comments/{comment_id}`]({ repo, path, body }) {
    const comment = repo.pulls.flatMap(({ comments }) => comments).find(({ id }) => id === Number(path.comment_id));
    return [200, wireComment(Object.assign(comment, body))];
  },
  [`POST ${R}/issues/{issue_number}/labels`]: onPull(({ repo, pull, body, user }) => {
    for (const name of body.labels) repo.changeLabel(pull, name, false, user);
    return [200, pull.labels.map(label)];
  }),
  [`DELETE ${R}/issues/{issue_number}/labels/{name}`]: onPull(({ repo, pull, path, user }) => {
    if (!pull.labels.includes(path.name)) return notFound;
    repo.changeLabel(pull, path.name, true, user);
    return [200, pull.labels.map(label)];
  }),
  [`GET ${R}/issues/{issue_number}/events`]: onPull(({ pull }) => [200, pull.changes.map(wireChange)]),
  [`GET ${R}/collaborators/{username}/permission`]({ path }) {
    const permission = { owner: "admin", bot: "write" }[path.username] ?? "read";
    return [200, { permission, role_name: permission, user: { ...account(path.username), role_name: permission } }];
  },
};
