// Builds the page. Strings only ever become text nodes, so nothing from a guest becomes markup.

import { SignedOut, session } from "./api";

export type Child = Node | string;

/** A page fills `main`, and stops its work when `signal` is aborted. */
export type Page = (main: HTMLElement, signal: AbortSignal, id: string, part: string) => Promise<void>;

/** Spells out control characters, and those that change the direction of text. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);
}

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return element;
}

export const row = (...children: Child[]) => el("div", { class: "row" }, ...children);
export const faint = (text: string) => el("span", { class: "faint" }, text);

/** Shows an error above the page; without one, clears the last. */
export function complain(error?: unknown) {
  const problem = document.getElementById("problem")!;
  problem.hidden = error === undefined;
  problem.textContent = printable(error instanceof Error ? error.message : String(error));
  if (error instanceof SignedOut && session.key) {
    session.key = "";
    dispatchEvent(new Event("signedout"));
  }
}

export function button(label: string, action: () => Promise<unknown>, id = ""): HTMLElement {
  const element = el("button", id ? { id: `${label}-${id}` } : {}, label);
  element.onclick = () => {
    complain();
    action().catch(complain);
  };
  return element;
}

export function table(headings: string[], rows: Child[][], whenEmpty: string): HTMLElement {
  if (rows.length === 0) return el("p", { class: "faint" }, whenEmpty);
  const line = (tag: "th" | "td", cells: Child[]) =>
    el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const body = el("tbody", {}, ...rows.map((cells) => line("td", cells)));
  return el("table", {}, el("thead", {}, line("th", headings)), body);
}

/** Keeps `place` up to date, and the focus where it was. Returns a function that updates it now. */
export function live(place: HTMLElement, signal: AbortSignal, draw: () => Promise<HTMLElement>) {
  let newest = 0;
  const update = async () => {
    const turn = ++newest;
    const fresh = await draw();
    if (turn !== newest || fresh.isEqualNode(place.firstChild)) return;
    const focused = document.activeElement?.id;
    place.replaceChildren(fresh);
    if (focused) document.getElementById(focused)?.focus();
  };
  const quietly = () => update().catch((error) => signal.aborted || complain(error));
  const timer = setInterval(quietly, 2000);
  signal.addEventListener("abort", () => clearInterval(timer));
  void quietly();
  return quietly;
}

export const formatTime = (time: string) => new Date(time).toLocaleString();

export function formatPairs(pairs: Record<string, string>): string {
  return Object.entries(pairs).map((pair) => pair.join("=")).join(" ");
}

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
