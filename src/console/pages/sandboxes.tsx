// The tree of sandboxes and snapshots.

import { useState } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Action, AskedAction } from "../parts/action";
import { Faint, Table, Title, WhenLoaded } from "../parts/layout";
import { Countdown, DAY, Extend, HOUR, LifetimeChoice, keepFor, nameOf } from "../parts/lifetime";
import { linkTo } from "../place";
import { formatPairs, formatSize, formatTime } from "../text";
import type { SandboxNode, SnapshotNode } from "../types";

type TreeNode = SandboxNode | SnapshotNode;

function SandboxActions({ box, reload }: { box: SandboxNode; reload: () => void }): JSX.Element {
  const [seconds, setSeconds] = useState(7 * DAY);
  const { id, status } = box;
  const act = (label: string, run: () => Promise<unknown>) => (
    <Action label={label} run={() => run().then(reload)} />
  );
  const hibernate = async (): Promise<void> => {
    await keepFor(box, seconds);
    await call("POST /v1/sandboxes/{id}/hibernate", { id }).then(reload);
  };
  return (
    <div className="actions">
      {status !== "failed" && (
        <>
          <a className="button" href={linkTo(["sandboxes", id])}>
            Terminal
          </a>
          {act("Fork", () => call("POST /v1/sandboxes/{id}/fork", { id }))}
          {act("Snapshot", () => call("POST /v1/sandboxes/{id}/snapshots", { id }))}
          <Extend box={box} onDone={reload} />
        </>
      )}
      {status === "hibernated" && act("Wake", () => call("POST /v1/sandboxes/{id}/wake", { id }))}
      {status === "paused" && act("Resume", () => call("POST /v1/sandboxes/{id}/resume", { id }))}
      {status === "running" && (
        <AskedAction
          label="Hibernate"
          question={`Hibernate ${nameOf(box)}?`}
          answer="Hibernate it"
          run={hibernate}
        >
          <p>It is stored on disk, where its time still runs out.</p>
          <LifetimeChoice seconds={seconds} onChange={setSeconds} />
        </AskedAction>
      )}
      <AskedAction
        label="Kill"
        className="danger"
        question={`Kill ${nameOf(box)}?`}
        answer="Kill it"
        run={() => call("DELETE /v1/sandboxes/{id}", { id }).then(reload)}
      >
        <p>Its memory and disk are lost. Its forks and snapshots stay.</p>
      </AskedAction>
    </div>
  );
}

function Name({ node }: { node: TreeNode }): JSX.Element {
  const { depth, origin, ancestors } = node;
  const deleted = ancestors.slice(0, origin ? ancestors.indexOf(origin) : undefined);
  const { name, ...metadata } = node.metadata;
  return (
    <div style={{ marginLeft: `${Math.max(0, Math.min(depth - 1, 8))}rem` }}>
      <code>
        {depth > 0 && "└ "}
        {node.id}
      </code>{" "}
      {name}
      <div className="faint">
        {deleted.length > 0 && `from the deleted ${deleted[0]} `}
        {formatPairs(metadata)}
      </div>
    </div>
  );
}

export function SandboxesPage(): JSX.Element {
  const caller = useCaller();
  const tree = useLoaded(() => call("GET /v1/tree", {}), [], 2000);
  const templates = useLoaded(() => call("GET /v1/templates", {}), []).value ?? [];
  const [template, setTemplate] = useState("base");
  const [name, setName] = useState("");
  const [ttl_seconds, setSeconds] = useState(8 * HOUR);
  const [creating, setCreating] = useState(false);
  const { reload } = tree;
  const create = async (): Promise<void> => {
    setCreating(true);
    const metadata: Record<string, string> = name.trim() ? { name: name.trim() } : {};
    await call("POST /v1/sandboxes", {}, { template, ttl_seconds, metadata }).finally(() =>
      setCreating(false),
    );
    reload();
  };
  const snapshotActions = (node: SnapshotNode): JSX.Element => (
    <div className="actions">
      <Action
        label="Restore"
        run={() =>
          call("POST /v1/sandboxes", {}, { from_snapshot: node.id, ttl_seconds }).then(reload)
        }
      />
      <AskedAction
        label="Delete"
        className="danger"
        question={`Delete the snapshot ${node.id}?`}
        answer="Delete it"
        run={() => call("DELETE /v1/snapshots/{id}", { id: node.id }).then(reload)}
      >
        <p>It cannot be restored afterwards. What was made from it stays.</p>
      </AskedAction>
    </div>
  );
  const columns: Record<string, (node: TreeNode) => JSX.Element | string | false> = {
    Name: (node) => <Name node={node} />,
    State: (node) =>
      node.kind === "snapshot" ? (
        "snapshot"
      ) : (
        <div>
          <span className={node.status}>{node.status}</span> <Faint>{node.failure}</Faint>
        </div>
      ),
    Template: (node) => node.template,
    Size: (node) => (
      <data>
        {formatSize(node.kind === "snapshot" ? node.size_bytes : node.memory_mb * 2 ** 20)}
      </data>
    ),
    Made: (node) => formatTime(node.created_at),
    Deleted: (node) => (node.expires_at ? <Countdown until={node.expires_at} /> : "never"),
    "": (node) =>
      caller.owns(node) &&
      (node.kind === "snapshot" ? (
        snapshotActions(node)
      ) : (
        <SandboxActions box={node} reload={reload} />
      )),
  };
  return (
    <>
      <Title text="Sandboxes" />
      {caller.maySubmit && (
        <div className="row">
          <select
            aria-label="Template"
            value={template}
            onChange={(event) => setTemplate(event.target.value)}
          >
            {templates.map((one) => (
              <option key={one.name}>{one.name}</option>
            ))}
          </select>
          <input
            aria-label="Name"
            placeholder="Name"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <LifetimeChoice seconds={ttl_seconds} onChange={setSeconds} />
          <Action label="Create" className="primary" run={create} />
          {creating && <Faint>A template's first use takes a while.</Faint>}
        </div>
      )}
      <WhenLoaded loaded={tree}>
        {(nodes) => (
          <Table
            items={nodes}
            keyOf={(node) => node.id}
            columns={columns}
            whenEmpty="No sandboxes."
          />
        )}
      </WhenLoaded>
    </>
  );
}
