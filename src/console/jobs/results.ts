// Reads what an ended job has left.

import { call, send, target } from "../api";
import { formatSize } from "../text";
import type { DetonateReport, FirmwareReport, JobFile } from "../types";

const MAX_JSON_BYTES = 64 << 20;

export interface Results {
  files: JobFile[];
  /** Only what the console itself shows of it. */
  report: Partial<DetonateReport> & Pick<Partial<FirmwareReport>, "snapshot">;
  /** Why `report` is empty. */
  cut?: string;
}

export function fetchFile(
  id: string,
  file: JobFile,
  signal?: AbortSignal,
  { offset = 0, length = Number.MAX_SAFE_INTEGER } = {},
): Promise<Response> {
  // The server has escaped the name, since its bytes need not be text.
  const query = `name=${file.escaped_name}&offset=${offset}&length=${length}`;
  return send("GET", `${target("GET /v1/jobs/{id}", { id })}/file?${query}`, { signal });
}

/** `folder` is empty, or that of a member, a phase or a branch, with its last slash. */
export async function resultsOf(id: string, folder = ""): Promise<Results> {
  const files = await call("GET /v1/jobs/{id}/files", { id });
  const file = files.find(({ name }) => name === `${folder}report.json`);
  if (!file) return { files, report: {} };
  if (file.size > MAX_JSON_BYTES) {
    return {
      files,
      report: {},
      cut: `Its report.json is over ${formatSize(MAX_JSON_BYTES)}, and was not read.`,
    };
  }
  return { files, report: await (await fetchFile(id, file)).json() };
}

/** What the guest called the files that are stored under their hashes. */
export function namesByHash({ report }: Results): Map<string, string> {
  const names = new Map<string, string>();
  const add = (hash: string | null | undefined, name: string): void => {
    if (hash && !names.has(hash)) names.set(hash, name);
  };
  const visit = (part: Partial<DetonateReport>): void => {
    for (const { sha256, path } of part.files ?? []) add(sha256, path);
    for (const one of part.network?.http ?? []) {
      add(one.body_sha256, `sent to ${one.host}${one.path}`);
      add(one.response_sha256, `the answer of ${one.host}${one.path}`);
    }
    [part.members, part.phases, part.branches].forEach((parts) => parts?.forEach(visit));
  };
  visit(report);
  return names;
}
