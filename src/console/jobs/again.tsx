// What can follow a job that has ended: another run, or a shell in what it has left.

import { useState } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { Action, AskedAction } from "../parts/action";
import { HOUR } from "../parts/lifetime";
import { linkTo } from "../place";
import type { Job } from "../types";
import { labelOf } from "./list";
import { Options, OptionsForm, Typed, optionsFrom } from "./options";
import type { Results } from "./results";

/** The suggestions that need nothing from the user, by the flag that they name. */
const SUGGESTED: [RegExp, (value: string) => [string, Options]][] = [
  [/--user root/, () => ["Run as root", { user: "root" }]],
  [/--timeout (\d+)/, (seconds) => [`Run for ${seconds} s`, { timeout: Number(seconds) }]],
  [/--tier deep/, () => ["Run on the deep tier", { tier: "deep" }]],
  [/--surroundings ci/, () => ["Run on a CI runner", { surroundings: "ci" }]],
  [/--real-sleeps/, () => ["Run with real sleeps", { skip_sleeps: false }]],
];

export function EndedActions({
  job,
  report,
}: {
  job: Job;
  report: Results["report"];
}): JSX.Element | null {
  const [typed, setTyped] = useState<Typed>({});
  const caller = useCaller();
  if (!caller.maySubmit || !["detonation", "triage", "firmware"].includes(job.kind)) return null;
  const { id, kind, label, metadata, require_kvm } = job;
  const base = job.options as Options;
  const runWith = async (options: Options): Promise<void> => {
    const next = await call(
      "POST /v1/jobs",
      {},
      { kind, label, metadata, require_kvm, options, inputs_from: id },
    );
    location.hash = linkTo(["jobs", next.id]);
  };
  const openDevice = async (from_snapshot: string): Promise<void> => {
    const box = await call(
      "POST /v1/sandboxes",
      {},
      { from_snapshot, ttl_seconds: 8 * HOUR, metadata: { name: labelOf(job) } },
    );
    location.hash = linkTo(["sandboxes", box.id]);
  };
  const suggested = SUGGESTED.flatMap(([flag, change]) => {
    const match = flag.exec(report.suggestions?.join("\n") ?? "");
    return match ? [change(match[1])] : [];
  });
  const { snapshot, kept_sandbox } = report;
  return (
    <>
      {suggested.map(([text, change]) => (
        <Action
          key={text}
          label={text}
          className="primary"
          run={() => runWith({ ...base, ...change })}
        />
      ))}
      <AskedAction
        label="Run again"
        question={`Run ${labelOf(job)} again`}
        answer="Start"
        run={async () => runWith(await optionsFrom(kind, typed, base))}
      >
        <OptionsForm kind={kind} base={base} typed={typed} onChange={setTyped} />
      </AskedAction>
      {caller.owns(job) && snapshot && (
        <Action label="Open the device's shell" run={() => openDevice(snapshot)} />
      )}
      {caller.owns(job) && kept_sandbox && (
        <a href={linkTo(["sandboxes", kept_sandbox])}>Its guest</a>
      )}
    </>
  );
}
