// Finding past jobs.

import { useState } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { JobList, labelOf } from "../jobs/list";
import { SubmitForm } from "../jobs/submit";
import { useLoaded } from "../loading";
import { SearchBox, Title, WhenLoaded } from "../parts/layout";
import { linkTo, linkWith, place, replacePlace } from "../place";
import { useStore } from "../store";
import type { Job } from "../types";

const PAGE_SIZE = 100;

export function JobsPage(): JSX.Element {
  const { query } = useStore(place);
  const q = query.get("q") ?? "";
  const offset = Math.max(0, Math.floor(Number(query.get("offset")) || 0));
  const loaded = useLoaded(
    () => call("GET /v1/jobs", { q, offset, limit: PAGE_SIZE + 1 }),
    [q, offset],
    2000,
  );
  const [chosen, setChosen] = useState<string[]>([]);
  const Compare = (job: Job) => {
    const isChosen = chosen.includes(job.id);
    const toggle = (): void =>
      setChosen(isChosen ? chosen.filter((id) => id !== job.id) : [...chosen.slice(-1), job.id]);
    return (
      job.state === "done" && (
        <input
          type="checkbox"
          aria-label={`Compare ${labelOf(job)}`}
          checked={isChosen}
          onChange={toggle}
        />
      )
    );
  };
  const from = (first: number): string => linkWith({ offset: first > 0 ? `${first}` : undefined });
  return (
    <>
      <Title text="Jobs" />
      {useCaller().maySubmit && <SubmitForm />}
      <div className="row">
        <SearchBox
          hint="Search by name, hash, result, indicator or metadata"
          value={q}
          onChange={(text) => replacePlace(linkTo(["jobs"], { q: text }))}
        />
        {chosen.length === 2 && <a href={linkTo(["compare", ...chosen])}>Compare the two</a>}
      </div>
      <WhenLoaded loaded={loaded}>
        {(jobs) => (
          <>
            <JobList
              jobs={jobs.slice(0, PAGE_SIZE)}
              more={{ Compare }}
              whenEmpty={q ? "No job matches." : "No jobs yet."}
            />
            <div className="row">
              {offset > 0 && <a href={from(offset - PAGE_SIZE)}>Newer</a>}
              {jobs.length > PAGE_SIZE && <a href={from(offset + PAGE_SIZE)}>Older</a>}
            </div>
          </>
        )}
      </WhenLoaded>
    </>
  );
}
