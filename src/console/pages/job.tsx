// One job: its progress as it runs, then its report and evidence.

import { useState } from "react";
import { call } from "../api";
import { h } from "../h";
import { EndedActions } from "../jobs/again";
import { EvidenceList, EvidenceViewer } from "../jobs/evidence";
import { FirmwareFiles } from "../jobs/firmware_files";
import { Labels, Outcome, labelOf } from "../jobs/list";
import { JobProgress, RunningActions } from "../jobs/progress";
import { ReportFrame } from "../jobs/report";
import { Results, resultsOf } from "../jobs/results";
import { ReviewPanel } from "../jobs/review";
import { SimilarJobs } from "../jobs/similar";
import { useLoaded } from "../loading";
import { Faint, Table, Tabs, Title, WhenLoaded } from "../parts/layout";
import { linkTo, linkWith, place } from "../place";
import { useStore } from "../store";
import { formatTime } from "../text";
import type { DetonateIoc, Job } from "../types";

function Indicators({ iocs }: { iocs: DetonateIoc[] }): JSX.Element {
  const columns = {
    Type: (ioc: DetonateIoc) => ioc.type,
    Value: (ioc: DetonateIoc) => <code>{ioc.value}</code>,
    Context: (ioc: DetonateIoc) => ioc.context,
    "": ({ value }: DetonateIoc) => (
      <a href={linkTo(["jobs"], { q: value.includes('"') ? value : `"${value}"` })}>Jobs with it</a>
    ),
  };
  return <Table items={iocs} columns={columns} whenEmpty="None." />;
}

interface DoneProps {
  job: Job;
  /** That of the whole job, or of one of its members, phases or branches. */
  page: string;
  reload: () => void;
}

function ResultTabs({ job, page, reload, results }: DoneProps & { results: Results }): JSX.Element {
  const { id } = job;
  const isWhole = !page.includes("/");
  const { steps, query } = useStore(place);
  const named = (name: string) => results.files.find((file) => file.name === name);
  const listing = named("listing.jsonl");
  const { iocs } = results.report;
  const tabs: Record<string, JSX.Element> = {
    ...(named(page) && { Report: <ReportFrame id={id} name={page} /> }),
    ...(listing && {
      Files: <FirmwareFiles id={id} listing={listing} archive={named("rootfs.tar")} />,
    }),
    ...(iocs && { Indicators: <Indicators iocs={iocs} /> }),
    Evidence: <EvidenceList id={id} results={results} />,
    ...(isWhole && job.verdict && { Similar: <SimilarJobs job={job} /> }),
    ...(isWhole && { Review: <ReviewPanel job={job} onChange={reload} /> }),
  };
  const titles = Object.keys(tabs);
  const current = titles.find((title) => title.toLowerCase() === query.get("view")) ?? titles[0];
  const links = titles.map((title, n) => [
    title,
    linkTo(steps, { view: n > 0 ? title.toLowerCase() : undefined }),
  ]);
  if (named("note.md")) links.push(["Ticket note", linkWith({ file: "note.md" })]);
  const file = query.get("file");
  return (
    <>
      <Tabs label="Results" links={Object.fromEntries(links)} current={current} />
      {results.cut && <p className="warn">{results.cut}</p>}
      {tabs[current]}
      {file && <EvidenceViewer key={file} id={id} results={results} name={file} />}
    </>
  );
}

const About = ({ job }: { job: Job }): JSX.Element => (
  <span className="words">
    <Outcome job={job} />
    {[job.id, formatTime(job.created_at), job.owner].map((fact, n) => (
      <Faint key={n}>{fact}</Faint>
    ))}
    <Labels job={job} />
    {Boolean(job.review?.notes?.length) && (
      <a href={linkTo(["jobs", job.id], { view: "review" })}>Notes: {job.review!.notes!.length}</a>
    )}
  </span>
);

function DoneJob({ job, page, reload }: DoneProps): JSX.Element {
  const folder = page.slice(0, page.lastIndexOf("/") + 1);
  const results = useLoaded(
    () => resultsOf(job.id, folder),
    [job.id, folder, job.review?.changed_at],
  );
  const report = results.value?.report ?? {};
  const part = report.branch?.name ?? report.phase ?? report.sample?.path ?? folder.slice(0, -1);
  return (
    <>
      <div className="row spread">
        <Title text={folder ? `${labelOf(job)}: ${part}` : labelOf(job)} />
        <div className="row">
          {results.value && !folder && <EndedActions job={job} report={report} />}
        </div>
      </div>
      {folder ? (
        <a href={linkTo(["jobs", job.id])}>Back to the whole of {labelOf(job)}</a>
      ) : (
        <About job={job} />
      )}
      <WhenLoaded loaded={results}>
        {(all) => <ResultTabs job={job} page={page} reload={reload} results={all} />}
      </WhenLoaded>
    </>
  );
}

export function JobPage({ id, part }: { id: string; part?: string }): JSX.Element {
  const [ended, setEnded] = useState(false);
  const loaded = useLoaded(
    async () => {
      const job = await call("GET /v1/jobs/{id}", { id });
      setEnded(Boolean(job.finished_at));
      return job;
    },
    [id],
    ended ? undefined : 2000,
  );
  const show = (job: Job): JSX.Element =>
    job.state === "done" ? (
      <DoneJob
        job={job}
        reload={loaded.reload}
        page={new URLSearchParams(`name=${part ?? ""}`).get("name") || "report.html"}
      />
    ) : (
      <>
        <div className="row spread">
          <Title text={labelOf(job)} />
          <div className="row">
            {job.finished_at ? (
              <EndedActions job={job} report={{}} />
            ) : (
              <RunningActions job={job} />
            )}
          </div>
        </div>
        <About job={job} />
        <JobProgress id={id} onEnd={loaded.reload} />
        {job.finished_at && <ReviewPanel job={job} onChange={loaded.reload} />}
      </>
    );
  return <WhenLoaded loaded={loaded}>{show}</WhenLoaded>;
}
