import { Ajv2020 } from "ajv/dist/2020.js";
import { expect } from "vitest";
import { openApiDocument } from "../../src/api/openapi.js";
import { until } from "../support/repo.js";

/** Unlike the published document, it allows no field that it does not name. */
const document = JSON.parse(JSON.stringify(openApiDocument()), (_, value) =>
  value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value,
);
const ajv = new Ajv2020({ strict: false }).addSchema(document, "api");

export function expectDocumented(schema: { $ref: string }, value: unknown): void {
  const validate = ajv.getSchema(`api${schema.$ref}`);
  expect(validate(value) ? [] : validate.errors).toEqual([]);
}

function documentedReply(method: string, path: string, status: number) {
  const template = Object.keys(document.paths).find((template) =>
    new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}(\\?|$)`).test(path),
  );
  const { responses } = document.paths[template][method.toLowerCase()];
  return (responses[status] ?? responses.default).content["application/json"].schema;
}

/** Starts `ambit serve`. Every reply to `get` and `post` is held against the OpenAPI document. */
export async function served(repo, env = {}) {
  const running = repo.start(["serve", "--port", "0"], { json: false, env });
  await until(() => running.stdout.includes("Ctrl-C") || running.hasEnded);
  const [address, link] = running.stdout.match(/http\S+/g) ?? expect.unreachable(running.stderr);
  const token = new URL(link).searchParams.get("token");
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const call = async (method: string, path: string, body?: unknown, more = {}) => {
    const response = await fetch(address + path, {
      method,
      headers: { ...headers, ...more },
      body: JSON.stringify(body),
    });
    const reply = await response.json();
    expectDocumented(documentedReply(method, path, response.status), reply);
    return { ...reply, status: response.status };
  };
  return {
    running,
    address,
    link,
    token,
    headers,
    get: (path: string) => call("GET", path),
    post: (path: string, body: unknown, headers = {}) => call("POST", path, body, headers),
  };
}

/** The request that resolves every block of what the editor was given, as `pick` says. */
export function resolutionOf({ merging }, pick = "$1$2") {
  const block = /^<{7} .*\n([\s\S]*?)^={7}\n([\s\S]*?)^>{7} .*\n/gm;
  return {
    head: merging.head.commit,
    base: merging.base.commit,
    files: merging.files.map(({ path, content }) => ({ path, content: content.replace(block, pick) })),
  };
}

/** Has the repository's commits signed with a new SSH key, which `git verify-commit` then trusts. */
export function signWithSsh(repo): string {
  const key = `${repo.sandbox}/home/key`;
  repo.sh(`ssh-keygen -q -t ed25519 -N '' -f '${key}'
    echo "$(git config user.email) $(cat '${key}.pub')" > '${key}.allowed'
    git config gpg.format ssh
    git config user.signingKey '${key}'
    git config gpg.ssh.allowedSignersFile '${key}.allowed'
    git config commit.gpgSign true`);
  return key;
}
