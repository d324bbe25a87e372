// Keeps a page's data up to date.

import { DependencyList, useEffect, useRef, useState } from "react";
import { Unreachable } from "./api";

export interface Loaded<T> {
  value?: T;
  error?: unknown;
  reload: () => void;
}

export const RETRY_MS = 2000;

/**
 * Calls `load` whenever `inputs` change, and again `periodMs` after each answer. While the server is
 * away it keeps the last value, and tries again.
 */
export function useLoaded<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: DependencyList,
  periodMs?: number,
): Loaded<T> {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  const [turn, setTurn] = useState(0);
  const latest = useRef(load);
  latest.current = load;
  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    const update = async (): Promise<void> => {
      let wait = periodMs;
      try {
        const value = await latest.current(stop.signal);
        if (!stop.signal.aborted) setState({ value });
      } catch (error) {
        if (error instanceof Unreachable) wait = RETRY_MS;
        else if (!stop.signal.aborted) setState({ error });
      }
      if (wait && !stop.signal.aborted) timer = setTimeout(update, wait);
    };
    void update();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [...inputs, periodMs, turn]);
  return { ...state, reload: () => setTurn((n) => n + 1) };
}
