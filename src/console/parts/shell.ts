// Joins xterm.js to a sandbox's terminal session, and joins it again when the connection breaks.

import { openSocket } from "../api";
import { RETRY_MS } from "../loading";
import type { Routes } from "../types";

type Socket = Routes["GET /v1/sandboxes/{id}/exec/pty"];

declare const xterm: { Terminal: new (options: object) => Terminal };

interface Terminal {
  rows: number;
  cols: number;
  open(parent: HTMLElement): void;
  on?(event: "data", listener: (text: string) => void): void; // Release 3, in Debian 12.
  onData?(listener: (text: string) => void): void; // Later ones.
  attachCustomKeyEventHandler(handler: (event: KeyboardEvent) => boolean): void;
  resize(cols: number, rows: number): void;
  write(text: string): void;
  reset(): void;
  focus(): void;
  dispose(): void;
}

export type ShellState = { is: "connecting" | "open" } | { is: "ended"; why?: string };

const SCROLL_BAR_PX = 16;

function fit(terminal: Terminal, parent: HTMLElement): void {
  const { width, height } = parent.querySelector(".xterm-rows > div")!.getBoundingClientRect();
  if (!width || !height) return;
  const cols = Math.floor(((parent.clientWidth - SCROLL_BAR_PX) * terminal.cols) / width);
  const rows = Math.floor(parent.clientHeight / height);
  terminal.resize(Math.max(cols, 20), Math.max(rows, 5));
}

/** Returns a function that closes it. The shell in the guest runs on. */
export function openShell(
  id: string,
  parent: HTMLElement,
  show: (state: ShellState) => void,
  leave: () => void,
): () => void {
  const terminal = new xterm.Terminal({ fontFamily: "monospace", rendererType: "dom" });
  terminal.open(parent);
  fit(terminal, parent);
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== "Tab" || !event.shiftKey) return true;
    event.preventDefault();
    leave();
    return false;
  });

  let socket: WebSocket;
  let timer: number | undefined;
  const send = (message: Socket["receives"]): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  const size = () => ({ rows: terminal.rows, cols: terminal.cols });
  const connect = (): void => {
    show({ is: "connecting" });
    socket = openSocket("GET /v1/sandboxes/{id}/exec/pty", {
      id,
      ...size(),
      filter: true,
      session: "console",
    });
    socket.binaryType = "arraybuffer";
    const decoder = new TextDecoder();
    socket.onopen = () => {
      terminal.reset(); // The session sends what it has kept again.
      send({ resize: size() });
      show({ is: "open" });
    };
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return terminal.write(decoder.decode(data, { stream: true }));
      const last: Socket["sends"] = JSON.parse(data);
      socket.onclose = null;
      show({ is: "ended", why: "error" in last ? last.error : undefined });
    };
    socket.onclose = () => {
      show({ is: "connecting" });
      timer = setTimeout(connect, RETRY_MS);
    };
  };
  connect();
  const type = (stdin: string): void => send({ stdin });
  if (terminal.onData) terminal.onData(type);
  else terminal.on?.("data", type);
  terminal.focus();
  const resizes = new ResizeObserver(() => {
    fit(terminal, parent);
    send({ resize: size() });
  });
  resizes.observe(parent);

  return () => {
    resizes.disconnect();
    clearTimeout(timer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    terminal.dispose();
  };
}
