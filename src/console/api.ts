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

export const session = {
  get key(): string {
    return sessionStorage.getItem("key") ?? "";
  },
  set key(value: string) {
    sessionStorage.setItem("key", value);
  },
};

export async function send(
  method: string,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Response> {
  const headers = { Authorization: `Bearer ${session.key}` };
  const payload = body instanceof Blob ? body : JSON.stringify(body);
  const reply = await fetch(path, { method, headers, body: payload, signal }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (reply.ok) return reply;
  const { error } = await reply.json();
  throw reply.status === 401 ? new SignedOut("The key is not valid.") : new Error(error);
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  return JSON.parse((await (await send(method, path, body)).text()) || "null");
}

/** For frames and WebSockets, which cannot send a header. */
export function withKey(path: string, query: Record<string, string> = {}): string {
  return `${path}?${new URLSearchParams({ ...query, access_token: session.key })}`;
}

/** Passes on a job's progress until it ends. */
export async function follow(path: string, signal: AbortSignal, show: (line: string) => void) {
  const reader = (await send("GET", `${path}/events`, undefined, signal)).body!.getReader();
  const decoder = new TextDecoder();
  let pending = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const events = (pending + decoder.decode(piece.value, { stream: true })).split("\n\n");
    pending = events.pop()!;
    for (const event of events) {
      const data = JSON.parse(event.slice(event.indexOf("{")));
      if (event.startsWith("event: error")) throw new Error(data.error);
      if (event.startsWith("event: progress")) show(data.line);
    }
  }
}
