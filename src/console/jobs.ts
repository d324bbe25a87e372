// Finding past jobs.

import { call } from "./api";
import { Page, button, el, faint, formatPairs, formatTime, live, row, table } from "./dom";
import { dropZone } from "./submit";
import type { Job } from "./types";

const PAGE_SIZE = 100;

export function outcome(job: Job): HTMLElement {
  const word = (name: string, text = name) => el("span", { class: name }, text.replace("_", " "));
  if (job.state !== "done") {
    const detail = job.waiting ?? job.progress ?? job.error ?? "";
    return el("span", { class: "words" }, word(job.state), faint(detail));
  }
  const words = Object.entries(job.outcomes ?? {}).map(([name, n]) => word(name, `${n} ${name}`));
  if (job.verdict) words.unshift(word(job.verdict));
  if (job.status !== "complete" || words.length === 0) words.push(word(job.status ?? job.state));
  return el("span", { class: "words" }, ...words);
}

export const jobsPage: Page = async (main, signal) => {
  const hint = "Search by name, hash, result, IOC or metadata";
  const search = el("input", { type: "search", placeholder: hint, "aria-label": hint });
  const list = el("div");
  main.append(el("h1", {}, "Jobs"), dropZone(signal), row(search), list);
  let offset = 0;
  const turnTo = async (first: number) => {
    offset = first;
    await update();
  };
  const update = live(list, signal, async () => {
    const jobs = await call("GET /v1/jobs", { q: search.value, offset, limit: PAGE_SIZE + 1 });
    const rows = jobs.slice(0, PAGE_SIZE).map((job) => [
      el("a", { id: job.id, href: `#/jobs/${job.id}` }, job.label || job.id),
      job.kind,
      outcome(job),
      faint(formatPairs(job.metadata)),
      formatTime(job.created_at),
    ]);
    const pager = row();
    if (offset > 0) pager.append(button("Newer", () => turnTo(offset - PAGE_SIZE), "jobs"));
    if (jobs[PAGE_SIZE]) pager.append(button("Older", () => turnTo(offset + PAGE_SIZE), "jobs"));
    const headings = ["Name", "Kind", "Result", "Metadata", "Submitted"];
    const whenEmpty = search.value ? "No job matches." : "No jobs yet.";
    return el("div", {}, table(headings, rows, whenEmpty), pager);
  });
  search.oninput = () => turnTo(0);
};
