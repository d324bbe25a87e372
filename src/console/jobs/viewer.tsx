// One file, as text or in hexadecimal.

import { useRef, useState } from "react";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Action } from "../parts/action";
import { Dialog } from "../parts/dialog";
import { Faint, WhenLoaded } from "../parts/layout";
import { formatSize } from "../text";

const MAX_TEXT_BYTES = 1 << 20;
const MAX_HEX_BYTES = 64 << 10;

export interface Viewable {
  /** The name of its download. It is never the guest's, which could be one that runs. */
  storedName: string;
  size: number;
  /** All of it, or its first `length` bytes. */
  fetch: (length?: number, signal?: AbortSignal) => Promise<Response>;
}

export function Download({ file }: { file: Viewable }): JSX.Element {
  const run = async (): Promise<void> => {
    const href = URL.createObjectURL(await (await file.fetch()).blob());
    Object.assign(document.createElement("a"), { href, download: file.storedName }).click();
    URL.revokeObjectURL(href);
  };
  return <Action label="Download" run={run} />;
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

function Content({ file, bytes }: { file: Viewable; bytes: Uint8Array }): JSX.Element {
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
        <Download file={file} />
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

interface Props {
  title: string;
  file?: Viewable;
  onClose: () => void;
}

export function Viewer({ title, file, onClose }: Props): JSX.Element {
  const start = useLoaded(async (signal) => {
    if (!file) {
      throw new Error("This job has no such file, or only a key with the role submit may read it.");
    }
    return new Uint8Array(await (await file.fetch(MAX_TEXT_BYTES, signal)).arrayBuffer());
  }, []);
  return (
    <Dialog title={title} wide onClose={onClose}>
      <WhenLoaded loaded={start}>{(bytes) => <Content file={file!} bytes={bytes} />}</WhenLoaded>
    </Dialog>
  );
}
