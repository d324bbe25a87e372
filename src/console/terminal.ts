// A shell in a sandbox, shown by xterm.js.

import { call, openSocket } from "./api";
import { Page, complain, el, faint, row } from "./dom";
import type { Routes } from "./types";

type Socket = Routes["GET /v1/sandboxes/{id}/exec/pty"];

declare const xterm: { Terminal: new (options: object) => Terminal };

interface Terminal {
  open(parent: HTMLElement): void;
  on?(event: "data", listener: (text: string) => void): void; // Release 3, in Debian 12.
  onData?(listener: (text: string) => void): void; // Later ones.
  attachCustomKeyEventHandler(handler: (event: KeyboardEvent) => boolean): void;
  write(text: string): void;
  focus(): void;
  dispose(): void;
}

const SIZE = { rows: 32, cols: 116 };

export const terminalPage: Page = async (main, signal, id) => {
  await call("GET /v1/sandboxes/{id}", { id });
  if (signal.aborted) return;
  const screen = el("div", { class: "screen" });
  const note = faint("Shift+Tab leaves the terminal.");
  main.append(el("h1", {}, id), screen, row(note));
  const terminal = new xterm.Terminal({ ...SIZE, fontFamily: "monospace", rendererType: "dom" });
  terminal.open(screen);
  terminal.attachCustomKeyEventHandler((event) => !(event.key === "Tab" && event.shiftKey));

  const socket = openSocket("GET /v1/sandboxes/{id}/exec/pty", { id, ...SIZE, filter: true });
  const send = (message: Socket["receives"]) => socket.send(JSON.stringify(message));
  socket.binaryType = "arraybuffer";
  const decoder = new TextDecoder();
  socket.onopen = () => {
    const type = (stdin: string) => send({ stdin });
    if (terminal.onData) terminal.onData(type);
    else terminal.on?.("data", type);
    terminal.focus();
  };
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") return terminal.write(decoder.decode(data, { stream: true }));
    const last: Socket["sends"] = JSON.parse(data);
    if ("error" in last) complain(last.error);
  };
  socket.onerror = () => signal.aborted || complain("No terminal; it needs the role submit.");
  socket.onclose = () => (note.textContent = "The shell has ended.");
  signal.addEventListener("abort", () => {
    socket.close();
    terminal.dispose();
  });
};
