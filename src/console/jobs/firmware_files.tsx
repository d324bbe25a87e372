// The files of a firmware's root filesystem, folder by folder.

import { h } from "../h";
import { useLoaded } from "../loading";
import { Faint, SearchBox, Table, WhenLoaded } from "../parts/layout";
import { linkWith, place, replacePlace } from "../place";
import { useStore } from "../store";
import { formatSize } from "../text";
import type { JobFile } from "../types";
import { fetchFile } from "./results";
import { Viewable, Viewer } from "./viewer";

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
  offset?: number;
}

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/"));

interface Props {
  id: string;
  listing: JobFile;
  archive?: JobFile;
}

function viewable({ id, archive }: Props, file?: ListedFile): Viewable | undefined {
  if (!archive || file?.offset === undefined) return undefined;
  const { offset, size = 0, sha256 = "" } = file;
  return {
    storedName: sha256.replace(/[^0-9a-f]/g, "") || "file",
    size,
    fetch: (length = size, signal) =>
      fetchFile(id, archive, signal, { offset, length: Math.min(length, size) }),
  };
}

export function FirmwareFiles(props: Props): JSX.Element {
  const { id, listing } = props;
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
  const open = query.get("open");
  const columns = {
    Path: (file: ListedFile) => {
      const { path, type, target } = file;
      if (type === "folder") return <a href={into(path)}>{path}/</a>;
      if (viewable(props, file)) return <a href={linkWith({ open: path })}>{path}</a>;
      return (
        <>
          {path}
          {target && <Faint> → {target}</Faint>}
        </>
      );
    },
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
      {open && files.value && (
        <Viewer
          key={open}
          title={open}
          file={viewable(
            props,
            files.value.find(({ path }) => path === open),
          )}
          onClose={() => replacePlace(linkWith({ open: undefined }))}
        />
      )}
    </>
  );
}
