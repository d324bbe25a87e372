// Where in the console the user is. All of it is in the address, so Back and bookmarks work.

import { useEffect } from "react";
import { Store } from "./store";
import { printable } from "./text";

export interface Place {
  /** As in ["jobs", ID]. They keep their percent escapes, since a name's bytes need not be text. */
  steps: string[];
  query: URLSearchParams;
}

type Query = Record<string, string | undefined>;

function current(): Place {
  const [path, query] = location.hash.split("?");
  return { steps: path.split("/").slice(1), query: new URLSearchParams(query) };
}

export const place = new Store(current());
addEventListener("hashchange", () => place.set(current()));

export function linkTo(steps: string[], query: Query = {}): string {
  const pairs = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return `#/${steps.join("/")}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

/** This page, with some of its query changed. */
export function linkWith(changes: Query): string {
  const { steps, query } = place.value;
  return linkTo(steps, { ...Object.fromEntries(query), ...changes });
}

/** Goes there without a new entry in the history. */
export function replacePlace(link: string): void {
  history.replaceState(null, "", link);
  place.set(current());
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = printable(`${title} - blastcell`)), [title]);
}
