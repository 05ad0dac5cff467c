import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { apis } from "./apis.js";
import { say } from "./steps.js";
import { toolCalls } from "./tool-calls.js";

/** Reads that the mock puts before a change are no steps of the script. */
const isOwnRead = (id) => id?.startsWith("read_");

function describeRequest(agent, body) {
  const { tools, items } = apis[agent].read(body);
  return {
    agent,
    body,
    tools,
    /** The whole request, for looking up what reached the model. */
    text: JSON.stringify(body),
    /** All that was sent in the user's name, with what the CLI and its hooks added. */
    prompt: items.flatMap(({ user }) => user ?? []).join("\n"),
    results: items.filter((item) => "result" in item && !isOwnRead(item.of)).map(({ result }) => result),
    /** How many steps this conversation has behind it. */
    step: items.filter(({ said, call }) => said || (call && !isOwnRead(call))).length,
    lastCall: items.findLast(({ call }) => call)?.call,
  };
}

/**
 * A model on loopback for all four CLIs. `script` is a list of steps, or a function from the request to one.
 * A step may be a function, perhaps async, of the tool results so far. After the last step the model says "Done.".
 * The place in the script is read from each request, so conversations may run side by side.
 */
export async function mockModel(script) {
  const requests = [];
  const paths = [];
  const errors = [];
  const afterRead = new Map();

  async function nextStep(request, id) {
    // A request without tools is the CLI's own, such as for a title.
    if (request.tools.length === 0) return [say("Title"), id];
    if (afterRead.has(request.lastCall)) return [afterRead.get(request.lastCall), id];
    const steps = typeof script === "function" ? await script(request) : script;
    const planned = steps[request.step] ?? say("Done.");
    const step = typeof planned === "function" ? await planned(request.results, request) : planned;
    const calls = toolCalls[request.agent];
    const call = calls[step.kind]?.(step) ?? (step.kind === "draft" ? say(JSON.stringify(step.answer)) : step);
    if (!step.path || !calls.read) return [call, id];
    afterRead.set(`read_${id}`, call);
    return [calls.read(step), `read_${id}`];
  }

  async function answer(incoming, response) {
    const [path] = incoming.url.split("?");
    const agent = path.split("/")[1];
    paths.push(path);
    if (apis[agent]?.aside?.path.test(path))
      return response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify(apis[agent].aside.body));
    if (incoming.method !== "POST" || !apis[agent]?.path.test(path)) return response.writeHead(404).end();
    const request = describeRequest(agent, await json(incoming));
    const [step, id] = await nextStep(request, `call_${requests.push(request)}`);
    if (step.kind === "limit") {
      const { headers, error } = apis[agent].limit(Math.ceil(step.resetsAt / 1000));
      response.writeHead(429, { "content-type": "application/json", "x-should-retry": "false", ...headers });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    if (step.kind === "fail") {
      const error = { type: "api_error", code: step.status, message: `The mock model answers ${step.status}` };
      response.writeHead(step.status, { "content-type": "application/json", "x-should-retry": "false" });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of apis[agent].events(step, id, request.body))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    return response.end();
  }

  const server = createServer((incoming, response) =>
    answer(incoming, response).catch((error) => {
      errors.push(error);
      response.writeHead(400).end(String(error));
    }),
  );
  // It is also the CLIs' proxy, and lets nothing through.
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(() => {
    close();
    if (errors.length > 0) throw errors[0];
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** The path of every request that arrived, including those that are no part of a conversation. */
    paths,
    /** Whether any request held this text. */
    saw: (text) => requests.some((request) => request.text.includes(JSON.stringify(text).slice(1, -1))),
    close,
  };
}
