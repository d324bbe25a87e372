// API keys and the audit log.

import { ReactNode, useState } from "react";
import { call } from "../api";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Action, AskedAction } from "../parts/action";
import { SearchBox, Table, Title, WhenLoaded } from "../parts/layout";
import { formatTime } from "../text";
import type { AuditEntry, KeyInfo, NewKey } from "../types";

const ROLES: KeyInfo["role"][] = ["read", "submit", "admin"];
const AUDIT_LINES = 1000;

export function KeysPage(): JSX.Element {
  const loaded = useLoaded(() => call("GET /v1/keys", {}), []);
  const [name, setName] = useState("");
  const [role, setRole] = useState(ROLES[0]);
  const [made, setMade] = useState<NewKey>();
  const create = async (): Promise<void> => {
    setMade(await call("POST /v1/keys", {}, { name: name.trim(), role }));
    setName("");
    loaded.reload();
  };
  const columns: Record<string, (key: KeyInfo) => ReactNode> = {
    Name: (key) => key.name,
    Role: (key) => key.role,
    Made: (key) => <time>{formatTime(key.created_at)}</time>,
    "": (key) => (
      <AskedAction
        label="Revoke"
        className="danger"
        question={`Revoke the key ${key.name}?`}
        answer="Revoke it"
        run={() => call("DELETE /v1/keys/{name}", { name: key.name }).then(loaded.reload)}
      >
        <p>Its calls end at once. Everybody who signed in with a link is signed out too.</p>
      </AskedAction>
    ),
  };
  return (
    <>
      <Title text="Keys" />
      <div className="row">
        <input
          aria-label="Name"
          placeholder="Name"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <select
          aria-label="Role"
          value={role}
          onChange={(event) => setRole(ROLES[event.target.selectedIndex])}
        >
          {ROLES.map((one) => (
            <option key={one}>{one}</option>
          ))}
        </select>
        <Action label="Create" className="primary" run={create} />
      </div>
      {made && (
        <p role="status">
          The key of {made.name} is shown only this once: <code>{made.key}</code>
        </p>
      )}
      <WhenLoaded loaded={loaded}>
        {(keys) => (
          <Table items={keys} keyOf={(key) => key.name} columns={columns} whenEmpty="No keys." />
        )}
      </WhenLoaded>
    </>
  );
}

const AUDIT_COLUMNS: Record<string, (entry: AuditEntry) => ReactNode> = {
  Time: (entry) => <time>{formatTime(entry.time)}</time>,
  Key: (entry) => entry.key,
  From: (entry) => (entry.forwarded_for ? `${entry.peer} for ${entry.forwarded_for}` : entry.peer),
  Event: (entry) => entry.event,
  Call: (entry) => (
    <code>
      {entry.method} {entry.path}
    </code>
  ),
  Status: (entry) => entry.status,
  Detail: (entry) => entry.command ?? entry.detail ?? entry.file,
};

export function AuditPage(): JSX.Element {
  const loaded = useLoaded(() => call("GET /v1/audit", { tail: AUDIT_LINES }), []);
  const [wanted, setWanted] = useState("");
  const fits = (entry: AuditEntry): boolean =>
    Object.values(entry).join(" ").toLowerCase().includes(wanted.toLowerCase());
  return (
    <>
      <Title text="Audit log" />
      <div className="row">
        <SearchBox
          hint={`Filter the newest ${AUDIT_LINES} lines`}
          value={wanted}
          onChange={setWanted}
        />
        <button onClick={loaded.reload}>Refresh</button>
      </div>
      <WhenLoaded loaded={loaded}>
        {(entries) => (
          <Table
            items={entries.filter(fits).reverse()}
            columns={AUDIT_COLUMNS}
            whenEmpty="No line matches."
          />
        )}
      </WhenLoaded>
    </>
  );
}
