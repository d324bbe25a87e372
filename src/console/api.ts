// Calls to the server. The key lives in this tab alone and is sent as a header, never as a cookie.

export interface Job {
  id: string;
  kind: string;
  label: string;
  state: string;
  created_at: string;
  finished_at?: string;
  waiting?: string;
  progress?: string;
  error?: string;
  status?: string;
  verdict?: string;
  outcomes?: Record<string, number>;
  metadata: Record<string, string>;
}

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

export async function send(
  method: string,
  path: string,
  body?: object,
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
  const { error }: { error?: string } = await reply.json().catch(() => ({}));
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
      const [, name, data] = /^event: (.*)\ndata: (.*)/.exec(block) ?? [];
      if (name === "error") throw new Error(JSON.parse(data).error);
      if (name) yield [name, data];
    }
  }
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  const reply = await send(method, path, body);
  if (!reply.headers.get("Content-Type")?.startsWith("text/event-stream")) {
    return JSON.parse((await reply.text()) || "null");
  }
  for await (const [name, data] of events(reply)) {
    if (name === "result") return JSON.parse(data); // It was slow.
  }
  throw new Unreachable();
}

/** A WebSocket can send no Authorization, so the key goes in the header of its subprotocols. */
export function openSocket(path: string, query: Record<string, string>): WebSocket {
  const url = address(`${path}?${new URLSearchParams(query)}`).href.replace("http", "ws");
  return new WebSocket(url, ["blastcell", `bearer.${session.key}`]);
}

/** Passes on a job's progress until it ends. */
export async function follow(path: string, signal: AbortSignal, show: (line: string) => void) {
  for await (const [name, data] of events(await send("GET", `${path}/events`, undefined, signal))) {
    if (name === "progress") show(JSON.parse(data).line);
  }
}
