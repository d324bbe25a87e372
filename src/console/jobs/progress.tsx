// A job that has not ended: what it does, and the ways to step in.

import { useEffect, useRef, useState } from "react";
import { Unreachable, call, follow } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Action, AskedAction } from "../parts/action";
import { linkTo } from "../place";
import type { Job, Progress } from "../types";
import { BranchAction } from "./branch";
import { labelOf } from "./list";

const MAX_LINES = 2000;

/** Keeps its newest line in view, and appears with its first. */
function Log({ title, lines }: { title: string; lines: string[] }): JSX.Element {
  const log = useRef<HTMLPreElement>(null);
  useEffect(() => {
    log.current!.scrollTop = log.current!.scrollHeight;
  }, [lines.length]);
  const cut =
    lines.length > MAX_LINES ? [`${lines.length - MAX_LINES} earlier lines are left out.`] : [];
  return (
    <section hidden={lines.length === 0}>
      <h2>{title}</h2>
      <pre ref={log} role="log" tabIndex={0} aria-label={title}>
        {[...cut, ...lines.slice(-MAX_LINES)].join("\n")}
      </pre>
    </section>
  );
}

export function JobProgress({ id, onEnd }: { id: string; onEnd: () => void }): JSX.Element {
  const [events, setEvents] = useState<Progress[]>([]);
  useLoaded(
    async (signal) => {
      let seen: Progress[] = []; // A new connection starts from the first event.
      await follow(id, signal, (event) => setEvents((seen = [...seen, event]))).catch(() => {
        throw new Unreachable(); // A server that stops ends the stream with an error, and the job goes on.
      });
      onEnd();
    },
    [id],
  );
  const texts = (kind: string): string[] =>
    events.filter((one) => one.kind === kind).map((one) => one.text ?? one.line);
  const steps = events
    .filter(({ kind }) => kind !== "process" && kind !== "network")
    .map(({ line }) => line);
  return (
    <div className="panes">
      <Log title="Progress" lines={steps} />
      <Log title="Processes" lines={texts("process")} />
      <Log title="Traffic" lines={texts("network")} />
    </div>
  );
}

export function RunningActions({ job }: { job: Job }): JSX.Element | null {
  const { id } = job;
  const enter = async (): Promise<void> => {
    // The oldest is the run's own. Those of its branches and its database come later.
    const guests = await call("GET /v1/sandboxes", { meta: [`job=${id}`] });
    const [guest] = guests.sort((a, b) => a.created_at.localeCompare(b.created_at));
    if (!guest) throw new Error("The job has no guest at the moment.");
    location.hash = linkTo(["sandboxes", guest.id]);
  };
  if (!useCaller().owns(job)) return null;
  return (
    <>
      <AskedAction
        label="Cancel"
        className="danger"
        question={`Cancel ${labelOf(job)}?`}
        answer="Discard the run"
        run={() => call("POST /v1/jobs/{id}/cancel", { id })}
      >
        <p>It will have no report. "Finish now" ends a run and keeps what it has shown.</p>
      </AskedAction>
      {job.state === "running" && (
        <Action label="Finish now" run={() => call("POST /v1/jobs/{id}/finish", { id })} />
      )}
      {job.state === "running" && job.kind === "detonation" && (
        <AskedAction
          label="Enter its guest"
          question="Open a terminal in this run?"
          answer="Open it"
          run={enter}
        >
          <p>
            The report will name your key, and cannot be "no findings". The guest still ends with
            the run.
          </p>
        </AskedAction>
      )}
      {job.state === "running" && job.kind === "detonation" && <BranchAction id={id} />}
    </>
  );
}
