// A table of jobs.

import { ReactNode } from "react";
import { h } from "../h";
import { Faint, Table } from "../parts/layout";
import { linkTo } from "../place";
import { formatPairs, formatTime, spaced } from "../text";
import type { Job } from "../types";

export const labelOf = (job: Job): string => job.label || job.id;

export function Outcome({ job }: { job: Job }): JSX.Element {
  const word = (name: string, count?: number): JSX.Element => (
    <span key={`${name} ${count}`} className={name}>
      {count} {spaced(name)}
    </span>
  );
  if (job.state !== "done") {
    return (
      <span className="words">
        {word(job.state)}
        <Faint>{job.waiting ?? job.progress ?? job.error}</Faint>
      </span>
    );
  }
  const words = Object.entries(job.outcomes ?? {}).map(([name, count]) => word(name, count));
  if (job.verdict) words.unshift(word(job.verdict));
  if (job.status !== "complete" || words.length === 0) words.push(word(job.status ?? job.state));
  return <span className="words">{words}</span>;
}

interface Props {
  jobs: Job[];
  whenEmpty: string;
  more?: Record<string, (job: Job) => ReactNode>;
}

export function JobList({ jobs, whenEmpty, more }: Props): JSX.Element {
  const columns: Props["more"] = {
    Name: (job) => <a href={linkTo(["jobs", job.id])}>{labelOf(job)}</a>,
    Result: (job) => <Outcome job={job} />,
    Kind: (job) => job.kind,
    Metadata: (job) => <Faint>{formatPairs(job.metadata)}</Faint>,
    Submitted: (job) => <time>{formatTime(job.created_at)}</time>,
    ...more,
  };
  return <Table items={jobs} keyOf={(job) => job.id} columns={columns} whenEmpty={whenEmpty} />;
}
