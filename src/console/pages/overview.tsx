// The first page: the queue, the latest results, and the state of this host.

import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { JobList } from "../jobs/list";
import { SubmitForm } from "../jobs/submit";
import { useLoaded } from "../loading";
import { Title, WhenLoaded } from "../parts/layout";
import { formatSize } from "../text";
import type { Platform } from "../types";

const SHOWN_JOBS = 10;

const Room = ({
  name,
  free,
  total,
}: {
  name: string;
  free: number;
  total: number;
}): JSX.Element => (
  <div>
    <dt>{name}</dt>
    <dd>
      {formatSize(free)} free of {formatSize(total)}
      <meter aria-label={`${name} in use`} value={total - free} max={total} high={0.9 * total} />
    </dd>
  </div>
);

async function loadOverview() {
  const jobs = (state: string) => call("GET /v1/jobs", { state, limit: SHOWN_JOBS });
  const [load, running, queued, done, failed] = await Promise.all([
    call("GET /v1/load", {}),
    jobs("running"),
    jobs("queued"),
    jobs("done"),
    jobs("failed"),
  ]);
  const ended = [...done, ...failed].sort((a, b) => b.created_at.localeCompare(a.created_at));
  return {
    load,
    waiting: [...running, ...queued].slice(0, SHOWN_JOBS),
    ended: ended.slice(0, SHOWN_JOBS),
  };
}

export function OverviewPage({ platform }: { platform?: Platform }): JSX.Element {
  const loaded = useLoaded(loadOverview, [], 2000);
  return (
    <>
      <Title text="Overview" />
      {useCaller().maySubmit && <SubmitForm />}
      <WhenLoaded loaded={loaded}>
        {({ load, waiting, ended }) => (
          <>
            <dl className="cards">
              <div>
                <dt>Jobs</dt>
                <dd>
                  {load.running} running, {load.queued} queued
                </dd>
              </div>
              <div>
                <dt>Back end</dt>
                <dd>
                  {platform ? `${platform.backend} ${platform.version}` : "Chosen at the first run"}
                </dd>
              </div>
              <Room name="Memory" free={load.free_memory_bytes} total={load.memory_bytes} />
              <Room name="Disk" free={load.free_disk_bytes} total={load.disk_bytes} />
            </dl>
            <h2>Queue</h2>
            <JobList jobs={waiting} whenEmpty="Nothing is running or waiting." />
            <h2>Latest results</h2>
            <JobList jobs={ended} whenEmpty="None yet." />
          </>
        )}
      </WhenLoaded>
    </>
  );
}
