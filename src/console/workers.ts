// The workers of a cluster.

import { call } from "./api";
import { Page, button, el, faint, formatSize, live, table } from "./dom";

export const workersPage: Page = async (main, signal) => {
  const list = el("div");
  main.append(el("h1", {}, "Workers"), list);
  const update: () => unknown = live(list, signal, async () => {
    const rows = (await call("GET /v1/workers", {})).map((one) => {
      const drain = () => call("POST /v1/workers/{id}/drain", { id: one.id });
      return [
        el("span", {}, one.id, " ", faint(one.host)),
        el("span", { class: one.state === "lost" ? "failed" : "" }, one.state),
        one.backend ? one.backend + (one.hardware_isolation ? "" : " (no KVM)") : "",
        `${one.jobs.length} of ${one.slots}`,
        `${one.sandboxes}`,
        formatSize(one.free_memory_bytes),
        one.state === "ready" ? button("Drain", () => drain().then(update), one.id) : "",
      ];
    });
    const headings = ["Name", "State", "Back end", "Jobs", "Sandboxes", "Free memory", ""];
    return table(headings, rows, "No workers: this server runs its guests itself.");
  });
};
