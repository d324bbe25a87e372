// Submitting samples, and finding past jobs.

import { Job, call } from "./api";
import { Page, complain, el, faint, live, row, table } from "./dom";

export function outcome(job: Job): HTMLElement {
  if (job.state !== "done") {
    const detail = job.waiting ?? job.progress ?? job.error ?? "";
    return el("span", {}, el("span", { class: job.state }, job.state), " ", faint(detail));
  }
  const words = [job.verdict, job.verdict && job.status === "complete" ? "" : job.status];
  return el("span", {}, ...words.map((word = "") => el("span", { class: word }, `${word} `)));
}

async function detonate(file: File): Promise<Job> {
  const { id } = await call<{ id: string }>("POST", "/v1/uploads");
  await call("PUT", `/v1/uploads/${id}/files?name=sample`, file);
  const options = { name: file.name };
  return call("POST", "/v1/jobs", { kind: "detonation", upload: id, label: file.name, options });
}

function dropZone(main: HTMLElement, signal: AbortSignal): HTMLElement {
  const submit = async (files: File[]) => {
    complain();
    for (const file of files) {
      try {
        const job = await detonate(file);
        if (files.length === 1) location.hash = `#/jobs/${job.id}`;
      } catch (error) {
        complain(new Error(`${file.name}: ${(error as Error).message}`));
      }
    }
  };
  const picker = el("input", { type: "file", multiple: "" });
  picker.onchange = () => submit([...picker.files!]).then(() => (picker.value = ""));
  // Anywhere on the page, since a browser would otherwise open a sample that misses the box.
  const page = main.ownerDocument;
  page.addEventListener("drop", (event) => submit([...event.dataTransfer!.files]), { signal });
  return el("label", { class: "row drop" }, "Drop samples here to detonate them, or", picker);
}

export const jobsPage: Page = async (main, signal) => {
  const hint = "Search by name, hash, verdict, IOC or metadata";
  const search = el("input", { type: "search", placeholder: hint, "aria-label": hint });
  const list = el("div");
  main.append(el("h1", {}, "Jobs"), dropZone(main, signal), row(search), list);
  search.oninput = live(list, signal, async () => {
    const jobs = await call<Job[]>("GET", `/v1/jobs?${new URLSearchParams({ q: search.value })}`);
    const rows = jobs.map((job) => [
      el("a", { id: job.id, href: `#/jobs/${job.id}` }, job.label || job.id),
      job.kind,
      outcome(job),
      new Date(job.created_at).toLocaleString(),
    ]);
    const whenEmpty = search.value ? "No job matches." : "No jobs yet.";
    return table(["Name", "Kind", "Result", "Submitted"], rows, whenEmpty);
  });
};
