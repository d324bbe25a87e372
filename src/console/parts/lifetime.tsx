// When a sandbox is deleted, and putting that off.

import { useEffect, useState } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { useLoaded } from "../loading";
import { formatDuration, formatTime } from "../text";
import type { Sandbox } from "../types";
import { AskedAction } from "./action";

export const HOUR = 3600;
export const DAY = 24 * HOUR;
const LIFETIMES = {
  "1 hour": HOUR,
  "8 hours": 8 * HOUR,
  "1 day": DAY,
  "7 days": 7 * DAY,
  "30 days": 30 * DAY,
};
const WARNING_SECONDS = 600;

export const nameOf = (node: Pick<Sandbox, "id" | "metadata">): string =>
  node.metadata.name ?? node.id;
const secondsUntil = (time: string): number => (Date.parse(time) - Date.now()) / 1000;

export function Countdown({ until }: { until: string }): JSX.Element {
  const [, redraw] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => redraw(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const left = secondsUntil(until);
  return (
    <time
      className={left < WARNING_SECONDS ? "bad" : ""}
      dateTime={until}
      title={formatTime(until)}
    >
      in {formatDuration(left)}
    </time>
  );
}

interface ChoiceProps {
  seconds: number;
  onChange: (seconds: number) => void;
}

export const LifetimeChoice = ({ seconds, onChange }: ChoiceProps): JSX.Element => (
  <label>
    Keep for{" "}
    <select value={seconds} onChange={(event) => onChange(Number(event.target.value))}>
      {Object.entries(LIFETIMES).map(([text, value]) => (
        <option key={text} value={value}>
          {text}
        </option>
      ))}
    </select>
  </label>
);

/** Never shortens its life. */
export async function keepFor({ id, expires_at }: Sandbox, ttl_seconds: number): Promise<void> {
  if (ttl_seconds <= secondsUntil(expires_at)) return;
  await call("PATCH /v1/sandboxes/{id}/lifecycle", { id }, { ttl_seconds });
}

export function Extend({ box, onDone }: { box: Sandbox; onDone: () => void }): JSX.Element {
  const [seconds, setSeconds] = useState(DAY);
  const run = (): Promise<void> => keepFor(box, seconds).then(onDone);
  return (
    <AskedAction
      label="Extend"
      question={`Keep ${nameOf(box)} for longer?`}
      answer="Extend it"
      run={run}
    >
      <p>
        It is now deleted <Countdown until={box.expires_at} />.
      </p>
      <LifetimeChoice seconds={seconds} onChange={setSeconds} />
    </AskedAction>
  );
}

/** Those of this key's sandboxes whose end is near, but for the guests of jobs. */
export function ExpiryWarnings(): JSX.Element {
  const { name } = useCaller();
  const { value = [], reload } = useLoaded(() => call("GET /v1/sandboxes", {}), [], 5000);
  const ending = value.filter(
    (box) =>
      box.owner === name && !box.metadata.job && secondsUntil(box.expires_at) < WARNING_SECONDS,
  );
  return (
    <>
      {ending.slice(0, 3).map((box) => (
        <div key={box.id} className="banner">
          The sandbox {nameOf(box)} is deleted <Countdown until={box.expires_at} />.{" "}
          <Extend box={box} onDone={reload} />
        </div>
      ))}
      {ending.length > 3 && (
        <div className="banner">
          <a href="#/sandboxes">So are {ending.length - 3} more.</a>
        </div>
      )}
    </>
  );
}
