// Errors and uploads. They stay in view, on every page, until they are dismissed.

import { ReactNode } from "react";
import { SignedOut } from "../api";
import { h } from "../h";
import { Store, useStore } from "../store";
import { messageOf } from "../text";

interface Notice {
  isError?: boolean;
  content: ReactNode;
  /** While there is one, the work goes on, and the notice cannot be dismissed. */
  stop?: () => void;
}

const notices = new Store(new Map<number, Notice>());
let lastId = 0;

/** Makes room for a notice. The function that it returns shows, changes or removes it. */
export function newNotice(): (notice?: Notice) => void {
  const id = ++lastId;
  return (notice) => change(id, notice);
}

function change(id: number, notice?: Notice): void {
  const all = new Map(notices.value);
  if (notice) all.set(id, notice);
  else all.delete(id);
  notices.set(all);
}

export function showError(what: string, error: unknown): void {
  if (error instanceof SignedOut) return; // The sign-in page says so.
  newNotice()({ isError: true, content: `${what}: ${messageOf(error)}` });
}

function dismissAll(): void {
  notices.set(new Map([...notices.value].filter(([, notice]) => notice.stop)));
}

addEventListener("beforeunload", (event) => {
  if ([...notices.value.values()].some((notice) => notice.stop)) event.preventDefault();
});

export function Notices(): JSX.Element {
  const all = [...useStore(notices)];
  return (
    <aside className="notices" aria-label="Notices">
      {all.length > 2 && <button onClick={dismissAll}>Dismiss all</button>}
      {all.map(([id, { isError, content, stop }]) => (
        <div key={id} className={isError ? "notice error" : "notice"}>
          <div role={isError ? "alert" : "status"}>{content}</div>
          <button onClick={stop ?? (() => change(id))}>{stop ? "Stop" : "Dismiss"}</button>
        </div>
      ))}
    </aside>
  );
}
