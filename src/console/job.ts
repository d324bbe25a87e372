// One job: its progress as it runs, then its report and evidence.

import { address, call, follow, send, target } from "./api";
import { Page, button, el, faint, formatPairs, formatSize, formatTime, row, table } from "./dom";
import { outcome } from "./jobs";
import type { JobFile } from "./types";

async function download(id: string, file: JobFile) {
  // The server has escaped the name, since its bytes need not be text.
  const path = `${target("GET /v1/jobs/{id}", { id })}/file?name=${file.escaped_name}`;
  const blob = await (await send("GET", path)).blob();
  const href = URL.createObjectURL(blob);
  el("a", { href, download: file.name.split("/").pop()! }).click();
  URL.revokeObjectURL(href);
}

/** A frame can send no header, so its address has a ticket for that one page. */
async function reportFrame(id: string, name: string): Promise<HTMLElement> {
  const { ticket } = await call("GET /v1/jobs/{id}/page/ticket", { id, name });
  const src = address(target("GET /v1/jobs/{id}/page", { id, name, ticket })).href;
  // Its links to members and branches lead back to the console.
  return el("iframe", { sandbox: "allow-top-navigation-by-user-activation", title: "Report", src });
}

async function results(id: string, page: string): Promise<HTMLElement[]> {
  const files = await call("GET /v1/jobs/{id}/files", { id });
  const rows = files.map((file) => [
    file.name,
    formatSize(file.size),
    button("Download", () => download(id, file)),
  ]);
  const summary = el("summary", {}, `Evidence (${files.length} files)`);
  const evidence = el("details", {}, summary, table(["File", "Size", ""], rows, "None."));
  if (!files.some((file) => file.name === "report.html")) return [evidence];
  return [evidence, await reportFrame(id, page)];
}

/** A log that keeps its newest line in view, and appears with its first. */
function pane(title: string) {
  const log = el("pre", { role: "log", tabindex: "0", "aria-label": title });
  const element = el("section", { hidden: "" }, el("h2", {}, title), log);
  const add = (line: string) => {
    element.hidden = false;
    log.append(el("span", {}, `${line}\n`));
    log.scrollTop = log.scrollHeight;
  };
  return { element, add };
}

export const jobPage: Page = async (main, signal, id, part) => {
  let job = await call("GET /v1/jobs/{id}", { id });
  const status = row();
  const [progress, processes, traffic] = ["Progress", "Processes", "Traffic"].map(pane);
  const log = el("div", { class: "panes" }, progress.element, processes.element, traffic.element);
  const title = el("h1", {}, job.label || job.id);
  const about = [job.id, formatTime(job.created_at), formatPairs(job.metadata)].map(faint);
  main.append(title, row(...about), status, log);
  if (!job.finished_at) {
    status.append(
      button("Finish now", () => call("POST /v1/jobs/{id}/finish", { id })),
      button("Cancel", () => call("POST /v1/jobs/{id}/cancel", { id })),
    );
  }
  await follow(id, signal, ({ kind, line, text = line }) => {
    if (kind === "process") processes.add(text);
    else if (kind === "network") traffic.add(text);
    else progress.add(line);
  });
  job = await call("GET /v1/jobs/{id}", { id });
  status.replaceChildren(outcome(job));
  if (job.state !== "done") return;
  log.replaceWith(...(await results(id, decodeURIComponent(part) || "report.html")));
  if (main.querySelector("iframe")) {
    title.className = "unseen"; // The report has its own.
    status.remove();
  }
};
