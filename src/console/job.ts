// One job: its progress as it runs, then its report and evidence.

import { Job, address, call, follow, send } from "./api";
import { Page, button, el, faint, formatPairs, formatSize, formatTime, row, table } from "./dom";
import { outcome } from "./jobs";

interface Evidence {
  name: string;
  escaped_name: string;
  size: number;
}

async function download(path: string, file: Evidence) {
  const blob = await (await send("GET", `${path}/file?name=${file.escaped_name}`)).blob();
  const href = URL.createObjectURL(blob);
  el("a", { href, download: file.name.split("/").pop()! }).click();
  URL.revokeObjectURL(href);
}

/** A frame can send no header, so its address has a ticket for that one page. */
async function reportFrame(path: string, name: string): Promise<HTMLElement> {
  const query = new URLSearchParams({ name });
  const { ticket } = await call<{ ticket: string }>("GET", `${path}/page/ticket?${query}`);
  const src = address(`${path}/page?${query}&ticket=${ticket}`).href;
  // Its links to members and branches lead back to the console.
  return el("iframe", { sandbox: "allow-top-navigation-by-user-activation", title: "Report", src });
}

async function results(path: string, page: string): Promise<HTMLElement[]> {
  const files = await call<Evidence[]>("GET", `${path}/files`);
  const rows = files.map((file) => [
    file.name,
    formatSize(file.size),
    button("Download", () => download(path, file)),
  ]);
  const summary = el("summary", {}, `Evidence (${files.length} files)`);
  const evidence = el("details", {}, summary, table(["File", "Size", ""], rows, "None."));
  if (!files.some((file) => file.name === "report.html")) return [evidence];
  return [evidence, await reportFrame(path, page)];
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
  const path = `/v1/jobs/${encodeURIComponent(id)}`;
  let job = await call<Job>("GET", path);
  const status = row();
  const [progress, processes, traffic] = ["Progress", "Processes", "Traffic"].map(pane);
  const log = el("div", { class: "panes" }, progress.element, processes.element, traffic.element);
  const title = el("h1", {}, job.label || job.id);
  const about = [job.id, formatTime(job.created_at), formatPairs(job.metadata)].map(faint);
  main.append(title, row(...about), status, log);
  if (!job.finished_at) {
    status.append(
      button("Finish now", () => call("POST", `${path}/finish`)),
      button("Cancel", () => call("POST", `${path}/cancel`)),
    );
  }
  await follow(path, signal, (line) => {
    const [, kind, rest] = /^(process|network): (.*)/s.exec(line) ?? [];
    if (kind) (kind === "process" ? processes : traffic).add(rest);
    else progress.add(line);
  });
  job = await call<Job>("GET", path);
  status.replaceChildren(outcome(job));
  if (job.state !== "done") return;
  log.replaceWith(...(await results(path, decodeURIComponent(part) || "report.html")));
  if (main.querySelector("iframe")) {
    title.className = "unseen"; // The report has its own.
    status.remove();
  }
};
