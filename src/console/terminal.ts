// A shell in a sandbox, shown by xterm.js.

import { call, openSocket } from "./api";
import { Page, complain, el, faint, row } from "./dom";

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
  const path = `/v1/sandboxes/${encodeURIComponent(id)}`;
  await call("GET", path);
  if (signal.aborted) return;
  const screen = el("div", { class: "screen" });
  const note = faint("Shift+Tab leaves the terminal.");
  main.append(el("h1", {}, id), screen, row(note));
  const terminal = new xterm.Terminal({ ...SIZE, fontFamily: "monospace", rendererType: "dom" });
  terminal.open(screen);
  terminal.attachCustomKeyEventHandler((event) => !(event.key === "Tab" && event.shiftKey));

  const query = { rows: `${SIZE.rows}`, cols: `${SIZE.cols}`, filter: "true" };
  const socket = openSocket(`${path}/exec/pty`, query);
  socket.binaryType = "arraybuffer";
  const decoder = new TextDecoder();
  socket.onopen = () => {
    const type = (stdin: string) => socket.send(JSON.stringify({ stdin }));
    if (terminal.onData) terminal.onData(type);
    else terminal.on?.("data", type);
    terminal.focus();
  };
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") return terminal.write(decoder.decode(data, { stream: true }));
    const { error } = JSON.parse(data);
    if (error) complain(error);
  };
  socket.onerror = () => signal.aborted || complain("No terminal; it needs the role submit.");
  socket.onclose = () => (note.textContent = "The shell has ended.");
  signal.addEventListener("abort", () => {
    socket.close();
    terminal.dispose();
  });
};
