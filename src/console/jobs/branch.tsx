// The button that branches a running detonation.

import { useState } from "react";
import { call } from "../api";
import { h } from "../h";
import { AskedAction } from "../parts/action";
import { newNotice } from "../parts/notices";

export function BranchAction({ id }: { id: string }): JSX.Element {
  const [name, setName] = useState("");
  const [offline, setOffline] = useState(false);
  const [setup, setSetup] = useState("");
  const run = async (): Promise<void> => {
    const network = offline ? "none" : undefined;
    await call("POST /v1/jobs/{id}/branch", { id }, { name: name.trim(), network, setup });
    newNotice()({ content: `The branch ${name} will be in the job's report.` });
    setName("");
  };
  return (
    <AskedAction label="Branch" question="Branch this run now?" answer="Start it" run={run}>
      <p>
        A copy of the guest goes on beside the run, with all that you have changed in it. The report
        will name your key, and cannot be "no findings".
      </p>
      <label className="field">
        Name
        <input value={name} onChange={(event) => setName(event.target.value)} />
      </label>
      <label className="field">
        A command to run in the copy first, as root
        <textarea rows={2} value={setup} onChange={(event) => setSetup(event.target.value)} />
      </label>
      <label>
        <input type="checkbox" checked={offline} onChange={() => setOffline(!offline)} /> Without a
        network
      </label>
    </AskedAction>
  );
}
