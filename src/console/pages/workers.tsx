// The workers of a cluster.

import { ReactNode } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { useLoaded } from "../loading";
import { AskedAction } from "../parts/action";
import { Faint, Table, Title, WhenLoaded } from "../parts/layout";
import { formatSize } from "../text";
import type { Worker } from "../types";

export function WorkersPage(): JSX.Element {
  const { isAdmin } = useCaller();
  const loaded = useLoaded(() => call("GET /v1/workers", {}), [], 2000);
  const columns: Record<string, (one: Worker) => ReactNode> = {
    Name: (one) => (
      <>
        {one.id} <Faint>{one.host}</Faint>
      </>
    ),
    State: (one) => <span className={one.state === "lost" ? "bad" : ""}>{one.state}</span>,
    "Back end": (one) => one.backend && one.backend + (one.hardware_isolation ? "" : " (no KVM)"),
    Jobs: (one) => `${one.jobs.length} of ${one.slots}`,
    Sandboxes: (one) => one.sandboxes,
    "Free memory": (one) => <data>{formatSize(one.free_memory_bytes)}</data>,
    "": ({ id, state }) =>
      isAdmin &&
      state === "ready" && (
        <AskedAction
          label="Drain"
          className="danger"
          question={`Drain ${id}?`}
          answer="Drain it"
          run={() => call("POST /v1/workers/{id}/drain", { id }).then(loaded.reload)}
        >
          <p>It finishes its jobs, moves its sandboxes and exits.</p>
        </AskedAction>
      ),
  };
  const whenEmpty = "No workers: this server runs its guests itself.";
  return (
    <>
      <Title text="Workers" />
      <WhenLoaded loaded={loaded}>
        {(all) => (
          <Table items={all} keyOf={(one) => one.id} columns={columns} whenEmpty={whenEmpty} />
        )}
      </WhenLoaded>
    </>
  );
}
