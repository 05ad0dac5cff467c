// The model APIs, as far as the CLIs use them. `read` gives a request's conversation as a flat list of
// `{user}`, `{said}`, `{call: id}` and `{result, of: id}`. `events` gives the stream for a `say` or `tool` step.

/** What every reply reports. `input` is without `cached`. */
export const tokensPerReply = { input: 60, cached: 40, output: 20 };
const { input, cached, output } = tokensPerReply;

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

const secondsUntil = (epoch) => Math.ceil(epoch - Date.now() / 1000);

const anthropic = {
  limit: (resetsAt) => ({
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": resetsAt,
      "retry-after": secondsUntil(resetsAt),
    },
    error: { type: "rate_limit_error", message: "This request would exceed your account's rate limit." },
  }),
  path: /\/messages$/,
  read: (body) => ({
    tools: (body.tools ?? []).map(({ name }) => name),
    items: body.messages.flatMap(({ role, content }) =>
      (typeof content === "string" ? [{ text: content }] : content).map((block) => {
        if (block.type === "tool_use") return { call: block.id };
        if (block.type === "tool_result") return { result: textOf(block.content), of: block.tool_use_id };
        return role === "assistant" ? { said: block.text } : { user: block.text };
      }),
    ),
  }),
  events(step, id, { model }) {
    const usage = { input_tokens: input, cache_read_input_tokens: cached, output_tokens: 1 };
    const [content_block, delta, stop_reason] =
      step.kind === "say"
        ? [{ type: "text", text: "" }, { type: "text_delta", text: step.text }, "end_turn"]
        : [
            { type: "tool_use", id, name: step.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(step.input) },
            "tool_use",
          ];
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: output } },
      { type: "message_stop" },
    ];
  },
};

function responseItem({ kind, text, name, namespace, input }, id) {
  if (kind === "say") return { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
  if (typeof input === "string") return { type: "custom_tool_call", call_id: id, name, input };
  return { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) };
}

const openai = {
  limit: (resets_at) => ({
    error: { type: "usage_limit_reached", message: "The usage limit has been reached", plan_type: "plus", resets_at },
  }),
  path: /\/responses$/,
  read: (body) => ({
    tools: body.input
      .flatMap(({ type, tools }) => (type === "additional_tools" ? tools : []))
      .flatMap((group) => group.tools ?? group)
      .concat(body.tools ?? [])
      .map(({ name, type }) => name ?? type),
    items: body.input.map((item) => {
      if (item.type?.endsWith("_output")) return { result: textOf(item.output), of: item.call_id };
      if (item.call_id) return { call: item.call_id };
      return item.role === "assistant" ? { said: textOf(item.content) } : { user: textOf(item.content) };
    }),
  }),
  events(step, id) {
    const usage = {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      total_tokens: input + cached + output,
    };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: responseItem(step, id) },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

const google = {
  limit: (resetsAt) => ({
    error: {
      code: 429,
      status: "RESOURCE_EXHAUSTED",
      message: `You have exhausted your capacity on this model. Your quota will reset after ${secondsUntil(resetsAt)}s.`,
      details: [
        {
          "@type": "type.googleapis.com/google.rpc.ErrorInfo",
          reason: "QUOTA_EXHAUSTED",
          domain: "cloudcode-pa.googleapis.com",
        },
        { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${secondsUntil(resetsAt)}s` },
      ],
    },
  }),
  path: /:streamGenerateContent$/,
  /** By default, Gemini first asks a small model which model the prompt needs. */
  aside: {
    path: /:generateContent$/,
    body: {
      candidates: [
        {
          content: { role: "model", parts: [{ text: '{"complexity_reasoning":"A test","complexity_score":90}' }] },
          finishReason: "STOP",
        },
      ],
    },
  },
  read: (body) => ({
    tools: (body.tools ?? []).flatMap((group) => group.functionDeclarations ?? []).map(({ name }) => name),
    items: body.contents.flatMap(({ role, parts }) =>
      parts.map(({ text, functionCall, functionResponse: answer }) => {
        if (functionCall) return { call: functionCall.id ?? functionCall.name };
        if (answer) return { result: answer.response.output ?? answer.response.error, of: answer.id };
        return role === "model" ? { said: text } : { user: text };
      }),
    ),
  }),
  events(step, id) {
    const part =
      step.kind === "say" ? { text: step.text } : { functionCall: { id, name: step.name, args: step.input } };
    const usageMetadata = {
      promptTokenCount: input + cached,
      cachedContentTokenCount: cached,
      candidatesTokenCount: output,
      totalTokenCount: input + cached + output,
    };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
  },
};

export const apis = { claude: anthropic, codex: openai, gemini: google, opencode: anthropic };
