// The tree of sandboxes and snapshots.

import { Reply, call } from "./api";
import { Child, Page, button, el, faint, formatPairs, live, row, table } from "./dom";

type TreeNode = Reply<"GET /v1/tree">[number];

function timeLeft(time?: string): string {
  if (!time) return "never";
  const minutes = Math.ceil((Date.parse(time) - Date.now()) / 60_000);
  return minutes > 120 ? `in ${Math.round(minutes / 60)} h` : `in ${minutes} min`;
}

function actions(node: TreeNode, update: () => unknown): Child[] {
  const { id } = node;
  const act = (label: string, action: () => Promise<unknown>) =>
    button(label, () => action().then(update), id);
  if (node.kind === "snapshot") {
    return [
      act("Restore", () => call("POST /v1/sandboxes", {}, { from_snapshot: id })),
      act("Delete", () => call("DELETE /v1/snapshots/{id}", { id })),
    ];
  }
  let change = act("Hibernate", () => call("POST /v1/sandboxes/{id}/hibernate", { id }));
  if (node.status === "hibernated") {
    change = act("Wake", () => call("POST /v1/sandboxes/{id}/wake", { id }));
  } else if (node.status === "paused") {
    change = act("Resume", () => call("POST /v1/sandboxes/{id}/resume", { id }));
  }
  return [
    button("Terminal", async () => (location.hash = `#/sandboxes/${id}`), id),
    act("Fork", () => call("POST /v1/sandboxes/{id}/fork", { id })),
    act("Snapshot", () => call("POST /v1/sandboxes/{id}/snapshots", { id })),
    change,
    act("Kill", () => call("DELETE /v1/sandboxes/{id}", { id })),
  ];
}

export const sandboxesPage: Page = async (main, signal) => {
  const list = el("div");
  const update: () => unknown = live(list, signal, async () => {
    const rows = (await call("GET /v1/tree", {})).map((node) => [
      el("code", {}, (node.depth ? `${"  ".repeat(node.depth - 1)}└ ` : "") + node.id),
      node.template,
      node.kind === "sandbox" ? node.status : node.kind,
      timeLeft(node.expires_at),
      faint(formatPairs(node.metadata)),
      row(...actions(node, update)),
    ]);
    return table(["Id", "Template", "State", "Deleted", "Metadata", ""], rows, "No sandboxes.");
  });
  const templates = await call("GET /v1/templates", {});
  const choice = el("select", { "aria-label": "Template" });
  choice.append(...templates.map(({ name }) => new Option(name, name, false, name === "base")));
  const note = faint("");
  const create = button("Create for an hour", async () => {
    note.textContent = "Creating; a template's first use takes a while.";
    const created = call("POST /v1/sandboxes", {}, { template: choice.value, ttl_seconds: 3600 });
    await created.finally(() => (note.textContent = ""));
    update();
  });
  main.append(el("h1", {}, "Sandboxes"), row(choice, create, note), list);
};
