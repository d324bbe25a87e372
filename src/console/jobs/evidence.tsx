// A job's files: the list of them, and one of them as text or in hexadecimal.

import { useRef, useState } from "react";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Action } from "../parts/action";
import { Dialog } from "../parts/dialog";
import { Faint, SearchBox, Table, WhenLoaded } from "../parts/layout";
import { linkWith, replacePlace } from "../place";
import { formatSize } from "../text";
import type { JobFile } from "../types";
import { Results, fetchFile, namesByHash } from "./results";

const MAX_TEXT_BYTES = 1 << 20;
const MAX_HEX_BYTES = 64 << 10;

const lastStep = (file: JobFile): string => file.name.split("/").pop()!;

/** It is saved under its stored name, since the guest's could be one that runs. */
function Download({ id, file }: { id: string; file: JobFile }): JSX.Element {
  const run = async (): Promise<void> => {
    const href = URL.createObjectURL(await (await fetchFile(id, file)).blob());
    Object.assign(document.createElement("a"), { href, download: lastStep(file) }).click();
    URL.revokeObjectURL(href);
  };
  return <Action label="Download" run={run} />;
}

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
    "": (file: JobFile) => <Download id={id} file={file} />,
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

async function startOf(id: string, file: JobFile, signal: AbortSignal): Promise<Uint8Array> {
  const reader = (await fetchFile(id, file, signal)).body!.getReader();
  const bytes = new Uint8Array(Math.min(file.size, MAX_TEXT_BYTES));
  for (let filled = 0; filled < bytes.length;) {
    const { value } = await reader.read();
    if (!value) throw new Error("The file ended early.");
    bytes.set(value.subarray(0, bytes.length - filled), filled);
    filled += value.length;
  }
  if (file.size > bytes.length) await reader.cancel();
  return bytes;
}

function hexDump(bytes: Uint8Array): string {
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");
  const lines = [];
  for (let at = 0; at < bytes.length; at += 16) {
    const row = [...bytes.subarray(at, at + 16)];
    const text = row.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "."));
    lines.push(
      `${hex(at, 8)}  ${row
        .map((byte) => hex(byte, 2))
        .join(" ")
        .padEnd(47)}  ${text.join("")}`,
    );
  }
  return lines.join("\n");
}

function Content({
  id,
  file,
  bytes,
}: {
  id: string;
  file: JobFile;
  bytes: Uint8Array;
}): JSX.Element {
  const [asHex, setAsHex] = useState(bytes.includes(0));
  const [copied, setCopied] = useState(false);
  const shown = asHex ? bytes.subarray(0, MAX_HEX_BYTES) : bytes;
  const text = asHex ? hexDump(shown) : new TextDecoder().decode(shown).replaceAll("\r\n", "\n");
  const content = useRef<HTMLPreElement>(null);
  const copy = async (): Promise<void> => {
    if (!isSecureContext) throw new Error("the browser allows that only over HTTPS");
    await navigator.clipboard.writeText(content.current!.textContent!); // With nothing hidden in it.
    setCopied(true);
  };
  return (
    <>
      <div className="row">
        <label>
          <input type="checkbox" checked={asHex} onChange={() => setAsHex(!asHex)} /> Hexadecimal
        </label>
        <Action label={copied ? "Copied" : "Copy"} run={copy} />
        <Download id={id} file={file} />
        <Faint>
          {shown.length < file.size && `The first ${formatSize(shown.length)} of `}
          {formatSize(file.size)}
        </Faint>
      </div>
      <pre ref={content} className={asHex ? "hex" : ""} tabIndex={0}>
        {text}
      </pre>
    </>
  );
}

export function EvidenceViewer({ id, results, name }: Props & { name: string }): JSX.Element {
  const file = results.files.find((one) => one.name === name);
  const start = useLoaded(
    async (signal) => {
      if (!file)
        throw new Error(
          "This job has no such file, or only a key with the role submit may read it.",
        );
      return startOf(id, file, signal);
    },
    [id, name],
  );
  const title = (file && namesByHash(results).get(lastStep(file))) ?? name;
  return (
    <Dialog title={title} wide onClose={() => replacePlace(linkWith({ file: undefined }))}>
      <WhenLoaded loaded={start}>
        {(bytes) => <Content id={id} file={file!} bytes={bytes} />}
      </WhenLoaded>
    </Dialog>
  );
}
