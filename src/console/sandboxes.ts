// The tree of sandboxes and snapshots.

import { call } from "./api";
import { Child, Page, button, el, faint, formatPairs, live, row, table } from "./dom";
import { Template } from "./templates";

interface TreeNode {
  id: string;
  kind: "sandbox" | "snapshot";
  depth: number;
  template: string;
  status?: string;
  expires_at?: string;
  metadata: Record<string, string>;
}

function timeLeft(time?: string): string {
  if (!time) return "never";
  const minutes = Math.ceil((Date.parse(time) - Date.now()) / 60_000);
  return minutes > 120 ? `in ${Math.round(minutes / 60)} h` : `in ${minutes} min`;
}

function actions(node: TreeNode, update: () => unknown): Child[] {
  const act = (label: string, method: string, path: string, body?: object) =>
    button(label, () => call(method, path, body).then(update), node.id);
  if (node.kind === "snapshot") {
    return [
      act("Restore", "POST", "/v1/sandboxes", { from_snapshot: node.id }),
      act("Delete", "DELETE", `/v1/snapshots/${node.id}`),
    ];
  }
  const path = `/v1/sandboxes/${node.id}`;
  const ways: Record<string, string> = { hibernated: "Wake", paused: "Resume" };
  const change = ways[node.status!] ?? "Hibernate";
  return [
    button("Terminal", async () => (location.hash = `#/sandboxes/${node.id}`), node.id),
    act("Fork", "POST", `${path}/fork`),
    act("Snapshot", "POST", `${path}/snapshots`),
    act(change, "POST", `${path}/${change.toLowerCase()}`),
    act("Kill", "DELETE", path),
  ];
}

export const sandboxesPage: Page = async (main, signal) => {
  const list = el("div");
  const update: () => unknown = live(list, signal, async () => {
    const rows = (await call<TreeNode[]>("GET", "/v1/tree")).map((node) => [
      el("code", {}, (node.depth ? `${"  ".repeat(node.depth - 1)}└ ` : "") + node.id),
      node.template,
      node.status ?? "snapshot",
      timeLeft(node.expires_at),
      faint(formatPairs(node.metadata)),
      row(...actions(node, update)),
    ]);
    return table(["Id", "Template", "State", "Deleted", "Metadata", ""], rows, "No sandboxes.");
  });
  const templates = await call<Template[]>("GET", "/v1/templates");
  const choice = el("select", { "aria-label": "Template" });
  choice.append(...templates.map(({ name }) => new Option(name, name, false, name === "base")));
  const note = faint("");
  const create = button("Create for an hour", async () => {
    note.textContent = "Creating; a template's first use takes a while.";
    const request = { template: choice.value, ttl_seconds: 3600 };
    await call("POST", "/v1/sandboxes", request).finally(() => (note.textContent = ""));
    update();
  });
  main.append(el("h1", {}, "Sandboxes"), row(choice, create, note), list);
};
