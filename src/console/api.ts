// Calls to the server. The key is sent as a header, never as a cookie.

import { endSession, session } from "./session";
import { Store } from "./store";
import type { Error as Refusal, Progress, Routes } from "./types";

/** A method and a path, as in "GET /v1/jobs/{id}". */
export type Route = keyof Routes;
type RouteParameters<R extends Route> = Routes[R]["parameters"];
export type Reply<R extends Route> = Routes[R]["reply"];

export class SignedOut extends Error {}
export class NotFound extends Error {}

export class Unreachable extends Error {
  constructor() {
    super("The server does not answer.");
  }
}

/** Whether the server answered the latest call. */
export const reachable = new Store(true);

function unreachable(): Unreachable {
  reachable.set(false);
  return new Unreachable();
}

/** A path of the API as an address, below wherever a proxy has put the console. */
export function address(path: string): URL {
  return new URL(`.${path}`, location.href);
}

/** A route's path with its parameters filled in. Those that it has no place for are the query. */
export function target<R extends Route>(route: R, parameters: RouteParameters<R>): string {
  let [, path] = route.split(" ");
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value === undefined) continue;
    const place = `{${name}}`;
    if (path.includes(place)) path = path.replace(place, encodeURIComponent(`${value}`));
    else query.append(name, `${value}`);
  }
  return `${query}` ? `${path}?${query}` : path;
}

function headersFor(key: string): Record<string, string> {
  return {
    Authorization: `Bearer ${key}`,
    "X-Requested-With": "blastcell", // Proves the origin, where a proxy has replaced Host.
  };
}

function failureOf(status: number, body: string, key: string): Error {
  let error: string | undefined;
  try {
    error = (JSON.parse(body) as Refusal).error;
  } catch {
    // It is not from our server.
  }
  if (!error && [502, 503, 504].includes(status)) return unreachable();
  reachable.set(true);
  if (!error) return new Error(`A proxy answered with status ${status}.`);
  if (status !== 401) return status === 404 ? new NotFound(error) : new Error(error);
  endSession(key);
  return new SignedOut(
    "The server does not know this key. It is mistyped, revoked or another lab's.",
  );
}

interface Sending {
  body?: unknown;
  signal?: AbortSignal;
  key?: string;
}

export async function send(method: string, path: string, how: Sending = {}): Promise<Response> {
  const { signal, key = session.value.key } = how;
  const headers = { ...headersFor(key), Prefer: "keep-alive" };
  const request = { method, headers, body: JSON.stringify(how.body), signal };
  const reply = await fetch(address(path), request).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (!reply.ok) throw failureOf(reply.status, await reply.text(), key);
  reachable.set(true);
  return reply;
}

/** Sends a file. `fetch` could not tell how many bytes have left. */
export function put(path: string, file: Blob, signal: AbortSignal, sent: (bytes: number) => void) {
  const { key } = session.value;
  return new Promise<void>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", address(path));
    for (const [name, value] of Object.entries(headersFor(key)))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded }) => sent(loaded);
    request.onload = () =>
      request.status < 300
        ? resolve()
        : reject(failureOf(request.status, request.responseText, key));
    request.onerror = () => reject(new Error("The upload broke off, or the file has changed."));
    request.onabort = () => reject(new Error("You stopped the upload."));
    request.send(file);
    if (signal.aborted) request.abort();
    signal.addEventListener("abort", () => request.abort());
  });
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
  const reply = await send(route.split(" ")[0], target(route, parameters), { body });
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
  return new WebSocket(url, ["blastcell", `bearer.${session.value.key}`]);
}

/** Passes on a job's progress until it ends. */
export async function follow(id: string, signal: AbortSignal, show: (event: Progress) => void) {
  const path = target("GET /v1/jobs/{id}/events", { id });
  for await (const [name, data] of events(await send("GET", path, { signal }))) {
    if (name === "progress") show(JSON.parse(data));
    if (name === "end") return;
  }
  throw new Unreachable();
}
