// A table of jobs.

import { ReactNode } from "react";
import { h } from "../h";
import { Faint, Table } from "../parts/layout";
import { linkTo } from "../place";
import { formatPairs, formatTime, spaced } from "../text";
import type { Job } from "../types";
import { TagLink } from "./review";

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
  const analysts = job.review?.verdict;
  if (analysts) {
    words.push(
      word(analysts.verdict),
      <Faint key="by">
        by {analysts.by}; the lab's: {spaced(job.verdict!)}
      </Faint>,
    );
  } else if (job.verdict) words.push(word(job.verdict));
  if (job.status !== "complete" || words.length === 0) words.push(word(job.status ?? job.state));
  return <span className="words">{words}</span>;
}

interface Props<J> {
  jobs: J[];
  whenEmpty: string;
  more?: Record<string, (job: J) => ReactNode>;
}

export const Labels = ({ job }: { job: Job }): JSX.Element => (
  <span className="words">
    {job.review?.tags.map((tag) => (
      <TagLink key={tag.name} tag={tag} />
    ))}
    <Faint>{formatPairs(job.metadata)}</Faint>
  </span>
);

export function JobList<J extends Job>({ jobs, whenEmpty, more }: Props<J>): JSX.Element {
  const columns: Props<J>["more"] = {
    Name: (job) => <a href={linkTo(["jobs", job.id])}>{labelOf(job)}</a>,
    Result: (job) => <Outcome job={job} />,
    Kind: (job) => job.kind,
    "Tags and metadata": (job) => <Labels job={job} />,
    Submitted: (job) => <time>{formatTime(job.created_at)}</time>,
    ...more,
  };
  return <Table items={jobs} keyOf={(job) => job.id} columns={columns} whenEmpty={whenEmpty} />;
}
