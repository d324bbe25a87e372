// The key. It is stored only for as long as a tab lives, and the console's tabs pass it among them.

import { Store } from "./store";

interface Session {
  key: string;
  /** Why there is no key, if the user did not sign out. */
  problem?: string;
}

type Message = { wanted: true } | { offered: string } | { ended: string };

export const session = new Store<Session>({ key: sessionStorage.getItem("key") ?? "" });
session.subscribe(() => sessionStorage.setItem("key", session.value.key));

const tabs = new BroadcastChannel("session");
const tell = (message: Message): void => tabs.postMessage(message);

tabs.onmessage = ({ data }: MessageEvent<Message>) => {
  const { key } = session.value;
  if ("wanted" in data && key) tell({ offered: key });
  if ("offered" in data && !key) session.set({ key: data.offered });
  if ("ended" in data && data.ended === key) session.set({ key: "" });
};

export function askOtherTabs(): void {
  if (!session.value.key) tell({ wanted: true });
}

export function beginSession(key: string): void {
  session.set({ key });
  tell({ offered: key });
}

export function leaveSession(problem?: string): void {
  tell({ ended: session.value.key });
  session.set({ key: "", problem });
}

/** For a key that the server has refused. */
export function endSession(key: string): void {
  if (!key || key !== session.value.key) return;
  const problem =
    "Your key has ended. It was revoked, or it came from a link, whose key lasts for 12 hours and " +
    "until the server stops.";
  session.set({ key: "", problem });
}
