// The files of a firmware's root filesystem, folder by folder.

import { h } from "../h";
import { useLoaded } from "../loading";
import { Faint, SearchBox, Table, WhenLoaded } from "../parts/layout";
import { linkWith, place, replacePlace } from "../place";
import { useStore } from "../store";
import { formatSize } from "../text";
import type { JobFile } from "../types";
import { fetchFile } from "./results";

/** A line of listing.jsonl, as src/jobs/firmware/listing.h has it. */
interface ListedFile {
  path: string;
  type: string;
  mode: string;
  uid: number;
  gid: number;
  size?: number;
  sha256?: string;
  target?: string;
}

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/"));

export function FirmwareFiles({ id, listing }: { id: string; listing: JobFile }): JSX.Element {
  const { query } = useStore(place);
  const [folder, wanted] = [query.get("folder") ?? "", query.get("q") ?? ""];
  const files = useLoaded(
    async (signal): Promise<ListedFile[]> => {
      const text = await (await fetchFile(id, listing, signal)).text();
      return text
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
    [id],
  );
  const fits = ({ path, sha256 = "" }: ListedFile): boolean =>
    wanted
      ? `${path} ${sha256}`.toLowerCase().includes(wanted.toLowerCase())
      : path !== "/" && parentOf(path) === folder;
  const into = (path: string): string => linkWith({ folder: path, q: undefined });
  const columns = {
    Path: ({ path, type, target }: ListedFile) => (
      <>
        {type === "folder" ? <a href={into(path)}>{path}/</a> : path}
        {target && <Faint> → {target}</Faint>}
      </>
    ),
    Size: ({ size }: ListedFile) => size !== undefined && <data>{formatSize(size)}</data>,
    Mode: (file: ListedFile) => file.mode,
    Owner: (file: ListedFile) => `${file.uid}:${file.gid}`,
    "SHA-256": ({ sha256 }: ListedFile) => <code title={sha256}>{sha256?.slice(0, 16)}</code>,
  };
  return (
    <>
      <div className="row">
        {folder && <a href={into(parentOf(folder))}>Up from {folder}</a>}
        <SearchBox
          hint="Search all paths and hashes"
          value={wanted}
          onChange={(q) => replacePlace(linkWith({ q }))}
        />
      </div>
      <WhenLoaded loaded={files}>
        {(all) => <Table items={all.filter(fits)} columns={columns} whenEmpty="No files." />}
      </WhenLoaded>
    </>
  );
}
