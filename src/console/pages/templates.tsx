// The list of templates.

import { ReactNode } from "react";
import { call } from "../api";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Faint, Table, Title, WhenLoaded } from "../parts/layout";
import { formatSize } from "../text";
import type { Template } from "../types";

const COLUMNS: Record<string, (one: Template) => ReactNode> = {
  Name: (one) => one.name,
  Purpose: (one) => one.description,
  CPUs: (one) => one.generation && one.cpu,
  Memory: (one) => one.generation && <data>{formatSize(one.memory_mb * 2 ** 20)}</data>,
  Stored: (one) => one.generation && <data>{formatSize(one.size_bytes)}</data>,
  Note: (one) => (one.generation ? one.misfit : <Faint>baked on first use</Faint>),
};

export function TemplatesPage(): JSX.Element {
  const loaded = useLoaded(() => call("GET /v1/templates", {}), []);
  return (
    <>
      <Title text="Templates" />
      <WhenLoaded loaded={loaded}>
        {(all) => <Table items={all} columns={COLUMNS} whenEmpty="No templates." />}
      </WhenLoaded>
    </>
  );
}
