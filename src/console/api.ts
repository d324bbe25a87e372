// Calls to the server. The key lives in this tab alone and is sent as a header, never as a cookie.

import type { Error as Refusal, Progress, Routes } from "./types";

/** A method and a path, as in "GET /v1/jobs/{id}". */
export type Route = keyof Routes;
type RouteParameters<R extends Route> = Routes[R]["parameters"];
export type Reply<R extends Route> = Routes[R]["reply"];

export class SignedOut extends Error {}

export class Unreachable extends Error {
  constructor() {
    super("The server does not answer.");
  }
}

export const session = {
  get key(): string {
    return sessionStorage.getItem("key") ?? "";
  },
  set key(value: string) {
    sessionStorage.setItem("key", value);
  },
};

/** A path of the API as an address, below wherever a proxy has put the console. */
export function address(path: string): URL {
  return new URL(`.${path}`, location.href);
}

/** A route's path with its parameters filled in. Those that it has no place for are the query. */
export function target<R extends Route>(route: R, parameters: RouteParameters<R>): string {
  let [, path] = route.split(" ");
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    const place = `{${name}}`;
    if (path.includes(place)) path = path.replace(place, encodeURIComponent(`${value}`));
    else query.append(name, `${value}`);
  }
  return `${query}` ? `${path}?${query}` : path;
}

export async function send(
  method: string,
  path: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<Response> {
  const headers = {
    Authorization: `Bearer ${session.key}`,
    "X-Requested-With": "blastcell", // Proves the origin, where a proxy has replaced Host.
    Prefer: "keep-alive",
  };
  const payload = body instanceof Blob ? body : JSON.stringify(body);
  const reply = await fetch(address(path), { method, headers, body: payload, signal }).catch(() => {
    throw new Unreachable();
  });
  if (reply.ok) return reply;
  const { error }: Partial<Refusal> = await reply.json().catch(() => ({}));
  if (!error && [502, 503, 504].includes(reply.status)) throw new Unreachable();
  if (!error) throw new Error(`A proxy answered ${reply.status} ${reply.statusText}.`);
  throw reply.status === 401 ? new SignedOut("The key is not valid.") : new Error(error);
}

/** Server-sent events, as names and JSON text. An `error` event is thrown. */
async function* events(reply: Response): AsyncGenerator<[string, string]> {
  const reader = reply.body!.getReader();
  const read = () => reader.read().catch(() => Promise.reject(new Unreachable()));
  const decoder = new TextDecoder();
  let pending = "";
  for (let piece = await read(); !piece.done; piece = await read()) {
    const blocks = (pending + decoder.decode(piece.value, { stream: true })).split("\n\n");
    pending = blocks.pop()!;
    for (const block of blocks) {
      if (!block.startsWith("event: ")) continue; // A comment, which keeps the connection alive.
      const [name, data] = block.slice("event: ".length).split("\ndata: ");
      if (name === "error") throw new Error((JSON.parse(data) as Refusal).error);
      yield [name, data];
    }
  }
}

export async function call<R extends Route>(
  route: R,
  parameters: RouteParameters<R>,
  body?: Routes[R]["body"],
): Promise<Reply<R>> {
  const reply = await send(route.split(" ")[0], target(route, parameters), body);
  if (!reply.headers.get("Content-Type")?.startsWith("text/event-stream")) {
    return JSON.parse((await reply.text()) || "null");
  }
  for await (const [name, data] of events(reply)) {
    if (name === "result") return JSON.parse(data); // It was slow.
  }
  throw new Unreachable();
}

/** A WebSocket can send no Authorization, so the key goes in the header of its subprotocols. */
export function openSocket<R extends Route>(route: R, parameters: RouteParameters<R>): WebSocket {
  const url = address(target(route, parameters)).href.replace("http", "ws");
  return new WebSocket(url, ["blastcell", `bearer.${session.key}`]);
}

/** Passes on a job's progress until it ends. */
export async function follow(id: string, signal: AbortSignal, show: (event: Progress) => void) {
  const path = target("GET /v1/jobs/{id}/events", { id });
  for await (const [name, data] of events(await send("GET", path, undefined, signal))) {
    if (name === "progress") show(JSON.parse(data));
  }
}
