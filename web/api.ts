import type { ErrorCode, Failure, Input, Reply, Route } from "../src/api/page-types.js";

export class ApiError extends Error {
  /** `offline` is the page's own code, for a request that got no reply. */
  readonly code: ErrorCode | "offline";
  readonly hints: string[];

  constructor({ code, message, hints }: Failure["error"]) {
    super(message);
    this.code = code as ApiError["code"];
    this.hints = hints;
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError({
    code: "offline",
    message: "The server is not responding.",
    hints: ["Is `ambit serve` running?"],
  });
}

export type Query = Extract<Route, `GET ${string}`>;
export type Command = Extract<Route, `POST ${string}`>;

/** A reply with the status 202 is not final. */
export interface Received<Data> {
  data: Data;
  isFinal: boolean;
}

/** Throws an `ApiError` for a refusal, and another error if there was no reply. */
export async function receive<Data>(url: string, init?: RequestInit): Promise<Received<Data>> {
  const response = await fetch(url, init);
  const data = await response.json();
  if (!response.ok) throw new ApiError((data as Failure).error);
  return { data, isFinal: response.status !== 202 };
}

export function request<Key extends Route>(route: Key, input: Input<Key>, headers?: Record<string, string>) {
  const [method, template = ""] = route.split(" ");
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(rest.get(name));
    rest.delete(name);
    return encodeURIComponent(value);
  });
  const query = new URLSearchParams(method === "GET" ? [...rest].map(([name, value]) => [name, String(value)]) : []);
  const body = {
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(Object.fromEntries(rest)),
  };
  return receive<Reply<Key>>(query.size > 0 ? `${path}?${query}` : path, { method, ...(method === "POST" && body) });
}

/** One request, and its first reply. To show data use `useLive`, and to change something use `act`. */
export async function call<Key extends Route>(route: Key, input: Input<Key>): Promise<Reply<Key>> {
  return (await request(route, input)).data;
}
