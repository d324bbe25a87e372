// The jobs whose samples are like one job's.

import { call } from "../api";
import { h } from "../h";
import { useLoaded } from "../loading";
import { WhenLoaded } from "../parts/layout";
import { linkTo } from "../place";
import type { Job, SimilarJob } from "../types";
import { JobList } from "./list";

export function SimilarJobs({ job }: { job: Job }): JSX.Element {
  const { id, sha256 } = job;
  const loaded = useLoaded(() => call("GET /v1/jobs/{id}/similar", { id }), [id]);
  const more = {
    Distance: (other: SimilarJob) => (other.sha256 === sha256 ? "same file" : other.distance),
    "": (other: SimilarJob) => <a href={linkTo(["compare", id, other.id])}>Compare</a>,
  };
  return (
    <>
      <p className="faint">
        The 50 nearest by TLSH, up to a distance of 100. Below 50, two files are usually variants. A
        file of less than 256 bytes has no TLSH.
      </p>
      <WhenLoaded loaded={loaded}>
        {(jobs) => <JobList jobs={jobs} more={more} whenEmpty="No other sample is like it." />}
      </WhenLoaded>
    </>
  );
}
