import * as z from "zod/mini";
import manifest from "../../package.json" with { type: "json" };
import { components } from "../model/schemas/fields.js";
import { decided, failure } from "../model/schemas/outcomes.js";
import { journalEntry } from "../model/schemas/task.js";
import { partsOf, routes } from "./routes.js";

const uri = (id: string) => `#/components/schemas/${id}`;
const json = (schema: unknown) => ({ "application/json": { schema } });
const refTo = (schema: z.ZodMiniType) => ({ $ref: uri(components.get(schema)?.id as string) });
const refusal = { description: "Nothing was done. `error.code` says why.", content: json(refTo(failure)) };

const actionKey = { type: "string", pattern: "^[\\w-]{16,100}$" };
const idempotencyKey = {
  name: "Idempotency-Key",
  in: "header",
  required: false,
  schema: actionKey,
  description: "A request with a key that was used in the last day gets the first outcome, and does nothing.",
};

function operation(key: string, { summary, input, reply }: (typeof routes)[keyof typeof routes]) {
  const { method, parameters: inPath } = partsOf(key);
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  const fields = Object.entries(properties);
  const inBody = method === "POST" ? fields.filter(([name]) => !inPath.includes(name)) : [];
  const parameters = fields
    .filter((field) => !inBody.includes(field))
    .map(([name, schema]) => ({
      name,
      in: inPath.includes(name) ? "path" : "query",
      required: required.includes(name),
      schema,
    }));
  const body = {
    type: "object",
    properties: Object.fromEntries(inBody),
    required: required.filter((name) => !inPath.includes(name)),
    additionalProperties: false,
  };
  const content = json(refTo(reply));
  return {
    summary,
    parameters: method === "POST" ? [...parameters, idempotencyKey] : parameters,
    ...(method === "POST" && { requestBody: { required: true, content: json(body) } }),
    responses: {
      200: { description: "Done. `outcome` says how it ended.", content },
      ...(method === "POST" && {
        202: { description: "The task is in progress, and continues in the server.", content },
      }),
      default: refusal,
    },
  };
}

const events = {
  summary: "The journal as server-sent events, each with its `seq` as the id",
  parameters: [
    { name: "after", in: "query", schema: { type: "integer", minimum: 0 }, description: "The default is now." },
    { name: "pulse", in: "query", schema: { enum: ["true"] }, description: "Adds an event `pulse` every 2 seconds." },
    { name: "Last-Event-ID", in: "header", schema: { type: "integer", minimum: 0 }, description: "Overrides `after`." },
  ],
  responses: {
    200: { description: "The data of each event.", content: { "text/event-stream": { schema: refTo(journalEntry) } } },
    default: refusal,
  },
};

const action = {
  summary: "The outcome of the POST that had this Idempotency-Key",
  parameters: [{ name: "key", in: "path", required: true, schema: actionKey }],
  responses: {
    200: { description: "The reply of that POST.", content: json(refTo(decided)) },
    202: { description: "It is still in progress.", content: json(refTo(decided)) },
    default: refusal,
  },
};

const webhook = {
  summary: "Starts a scan of the pull requests. The request is signed with AMBIT_WEBHOOK_SECRET, and needs no token",
  security: [],
  parameters: [
    { name: "forge", in: "path", required: true, schema: { enum: ["github", "gitea", "forgejo"] } },
    { name: "X-Hub-Signature-256", in: "header", required: true, schema: { type: "string" } },
  ],
  responses: {
    200: { description: "The delivery is a duplicate, or its event is ignored.", content: json(refTo(decided)) },
    202: { description: "A scan will follow.", content: json(refTo(decided)) },
    default: refusal,
  },
};

export function openApiDocument() {
  const paths: Record<string, Record<string, unknown>> = {
    "/v1/events": { get: events },
    "/v1/actions/{key}": { get: action },
    "/v1/webhooks/{forge}": { post: webhook },
  };
  for (const [key, route] of Object.entries(routes)) {
    const { method, path } = partsOf(key);
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation(key, route) };
  }
  // `io: "input"` allows unknown fields, which a later version may add to a reply.
  const schemas = Object.entries(z.toJSONSchema(components, { uri, io: "input" }).schemas).map(
    ([id, { $id: _, $schema: __, ...schema }]) => [id, schema],
  );
  return {
    openapi: "3.1.0",
    info: { title: "Ambit", version: manifest.version },
    security: [{ token: [] }],
    paths,
    components: {
      schemas: Object.fromEntries(schemas),
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
