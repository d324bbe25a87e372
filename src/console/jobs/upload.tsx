// Sends a job's files and queues it, whatever page the user goes on to.

import { call, put, target } from "../api";
import { h } from "../h";
import { newNotice } from "../parts/notices";
import { linkTo } from "../place";
import { formatSize, messageOf } from "../text";
import type { Job, JobRequest } from "../types";

export interface Input {
  name: string;
  file: File;
  executable?: boolean;
}

export interface Draft {
  request: JobRequest & { label: string };
  inputs: Input[];
  folders?: string[];
}

type ShowProgress = (sent: number, total: number) => void;

async function queue(draft: Draft, signal: AbortSignal, progress: ShowProgress): Promise<Job> {
  const total = draft.inputs.reduce((sum, { file }) => sum + file.size, 0);
  progress(0, total);
  const { id } = await call("POST /v1/uploads", {});
  try {
    let sent = 0;
    for (const { name, file, executable } of draft.inputs) {
      const path = target("PUT /v1/uploads/{id}/files", { id, name, executable });
      await put(path, file, signal, (bytes) => progress(sent + bytes, total));
      sent += file.size;
    }
    for (const name of draft.folders ?? [])
      await call("POST /v1/uploads/{id}/folders", { id, name });
    return await call("POST /v1/jobs", {}, { ...draft.request, upload: id });
  } catch (error) {
    call("DELETE /v1/uploads/{id}", { id }).catch(() => {}); // It would expire by itself.
    throw error;
  }
}

/** One after another. A single job's page opens, unless the user has moved on. */
export async function submit(drafts: Draft[]): Promise<void> {
  const start = location.hash;
  const stop = new AbortController();
  const show = newNotice();
  const queued: Job[] = [];
  for (const [n, draft] of drafts.entries()) {
    const { label, fetch, package: named } = draft.request;
    const isFetching = (sent: number, total: number) => (fetch || named) && sent >= total;
    const progress: ShowProgress = (sent, total) =>
      show({
        stop: () => stop.abort(),
        content: (
          <label>
            {isFetching(sent, total) ? "Fetching" : "Sending"} {label}
            {drafts.length > 1 && ` (${n + 1} of ${drafts.length})`}
            {total > 0 && `, ${formatSize(total)}`}
            <progress value={isFetching(sent, total) ? undefined : sent} max={total} />
          </label>
        ),
      });
    try {
      queued.push(await queue(draft, stop.signal, progress));
    } catch (error) {
      newNotice()({ isError: true, content: `${label}: ${messageOf(error)}` });
    }
    if (stop.signal.aborted) break;
  }
  if (drafts.length > 1)
    return show({ content: `${queued.length} of ${drafts.length} are queued.` });
  if (queued.length === 0) return show();
  const link = linkTo(["jobs", queued[0].id]);
  if (location.hash !== start)
    return show({ content: <a href={link}>{queued[0].label} is queued.</a> });
  show();
  location.hash = link;
}
