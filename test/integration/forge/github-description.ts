// GitHub's published OpenAPI description, as the judge of what the stand-in is asked and what it answers.

import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { installed } from "./services.js";

const file = installed("github", "api.github.com.json");
// OpenAPI 3.0 allows `nullable` with no `type` or with an `enum` that lacks null, and JSON Schema does not.
const description = JSON.parse(readFileSync(file, "utf8"), (_, value) => {
  if (value?.nullable === true && value.type && value.enum)
    return { ...value, enum: [...new Set([...value.enum, null])] };
  if (value?.nullable !== true || value.type) return value;
  const { nullable, ...rest } = value;
  return { anyOf: [rest, { type: "null" }] };
});

const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false }));
ajv.addSchema({ components: { schemas: description.components.schemas } }, "github");

const follow = (node) =>
  node?.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], description)
    : node;

const compiled = new Map();
function faults(schema, value, what): string[] {
  if (!compiled.has(schema))
    compiled.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
  const validate = compiled.get(schema);
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`];
}

export function example(name: string) {
  return structuredClone(description.components.examples[name].value);
}

function operation(route: string) {
  const [method, path] = route.split(" ");
  return description.paths[path][method.toLowerCase()];
}

/** Unlike GitHub, this also minds a field or parameter that the description does not know. */
export function requestFaults(route: string, given: { path: object; query: object; body: unknown }): string[] {
  const { parameters = [], requestBody } = operation(route);
  const known = parameters.map(follow);
  const found = ["path", "query"].flatMap((place) =>
    Object.entries(given[place]).flatMap(([name, text]) => {
      const schema = follow(known.find((parameter) => parameter.in === place && parameter.name === name)?.schema);
      if (!schema) return `${route} has no ${place} parameter ${name}`;
      return faults(schema, schema.type === "integer" ? Number(text) : text, `${route} ${name}`);
    }),
  );
  const schema = requestBody?.content["application/json"].schema;
  if (given.body === undefined) return requestBody?.required ? [...found, `${route} needs a body`] : found;
  if (!schema) return [...found, `${route} takes no body`];
  const fields = (schema.oneOf ?? [schema]).flatMap(({ properties = {} }) => Object.keys(properties));
  const strays = Object.keys(given.body).filter((name) => !fields.includes(name));
  return [
    ...found,
    ...strays.map((name) => `${route} has no field ${name}`),
    ...faults(schema, given.body, `${route} body`),
  ];
}

export function replyFaults(route: string, status: number, body: unknown): string[] {
  const reply = follow(operation(route).responses[status]);
  if (!reply) return [`${route} never answers ${status}`];
  if (!reply.content) return body === undefined ? [] : [`${route} has no body with ${status}`];
  return faults(reply.content["application/json"].schema, body, `${route} ${status}`);
}
