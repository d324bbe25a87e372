// Two jobs side by side.

import { call } from "../api";
import { h } from "../h";
import { Outcome, labelOf } from "../jobs/list";
import { ReportFrame } from "../jobs/report";
import { Results, resultsOf } from "../jobs/results";
import { useLoaded } from "../loading";
import { Table, Title, WhenLoaded } from "../parts/layout";
import { linkTo } from "../place";

function factsOf({ report }: Results): Set<string> {
  const signatures = (report.signatures ?? []).map(({ title }) => title);
  return new Set([
    ...signatures,
    ...(report.iocs ?? []).map(({ type, value }) => `${type} ${value}`),
  ]);
}

export function ComparePage({ ids }: { ids: string[] }): JSX.Element {
  const load = async (id: string) => ({
    job: await call("GET /v1/jobs/{id}", { id }),
    results: await resultsOf(id),
  });
  const loaded = useLoaded(() => Promise.all(ids.map(load)), []);
  return (
    <>
      <Title text="Two jobs" />
      <WhenLoaded loaded={loaded}>
        {(sides) => {
          const facts = sides.map(({ results }) => factsOf(results));
          const comparable = sides.every(({ results }) => results.report.iocs);
          return (
            <div className="pair">
              {sides.map(({ job }, n) => (
                <section key={n} aria-label={labelOf(job)}>
                  <h2 className="words">
                    <a href={linkTo(["jobs", job.id])}>{labelOf(job)}</a>
                    <Outcome job={job} />
                  </h2>
                  <ReportFrame id={job.id} />
                  {comparable && (
                    <Table
                      items={[...facts[n]].filter((fact) => !facts[1 - n].has(fact))}
                      columns={{ "Only here": (fact) => fact }}
                      whenEmpty="It has no signature or indicator that the other lacks."
                    />
                  )}
                </section>
              ))}
            </div>
          );
        }}
      </WhenLoaded>
    </>
  );
}
