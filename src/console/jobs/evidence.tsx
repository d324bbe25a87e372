// The list of a job's files.

import { useState } from "react";
import { h } from "../h";
import { Faint, SearchBox, Table } from "../parts/layout";
import { linkWith, replacePlace } from "../place";
import { formatSize } from "../text";
import type { JobFile } from "../types";
import { Results, fetchFile, namesByHash } from "./results";
import { Download, Viewable, Viewer } from "./viewer";

const lastStep = (file: JobFile): string => file.name.split("/").pop()!;

const viewable = (id: string, file: JobFile): Viewable => ({
  storedName: lastStep(file),
  size: file.size,
  fetch: (length, signal) => fetchFile(id, file, signal, { length }),
});

interface Props {
  id: string;
  results: Results;
}

export function EvidenceList({ id, results }: Props): JSX.Element {
  const [wanted, setWanted] = useState("");
  const names = namesByHash(results);
  const knownAs = (file: JobFile): string => names.get(lastStep(file)) ?? "";
  const fits = (file: JobFile): boolean =>
    `${file.name} ${knownAs(file)}`.toLowerCase().includes(wanted.toLowerCase());
  const columns = {
    File: (file: JobFile) => (
      <a href={linkWith({ file: file.name })}>{knownAs(file) || file.name}</a>
    ),
    "Stored as": (file: JobFile) => knownAs(file) && <Faint>{file.name}</Faint>,
    Size: (file: JobFile) => <data>{formatSize(file.size)}</data>,
    "": (file: JobFile) => <Download file={viewable(id, file)} />,
  };
  return (
    <>
      <div className="row">
        <SearchBox hint="Filter the evidence" value={wanted} onChange={setWanted} />
      </div>
      <Table
        items={results.files.filter(fits)}
        keyOf={(file) => file.escaped_name}
        columns={columns}
        whenEmpty="No file matches."
      />
    </>
  );
}

export function EvidenceViewer({ id, results, name }: Props & { name: string }): JSX.Element {
  const file = results.files.find((one) => one.name === name);
  return (
    <Viewer
      title={(file && namesByHash(results).get(lastStep(file))) ?? name}
      file={file && viewable(id, file)}
      onClose={() => replacePlace(linkWith({ file: undefined }))}
    />
  );
}
