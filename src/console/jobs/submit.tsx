// The form that starts a job of any kind.

import { FormEvent, useLayoutEffect, useRef, useState } from "react";
import { useCaller } from "../caller";
import { h } from "../h";
import { Action } from "../parts/action";
import { showError } from "../parts/notices";
import { detonation, dropped, firmware, namedPackage, picked, triage, triageFiles } from "./drafts";
import { Options, OptionsForm, Typed, optionsFrom } from "./options";
import { Draft, Input, submit } from "./upload";

interface KindProps {
  start: (drafts: Draft[]) => Promise<void>;
}

/** Takes a drop anywhere on the page, since it is easy to miss a box. */
function useDrop(take: (inputs: Input[]) => unknown): void {
  const latest = useRef(take);
  latest.current = take;
  useLayoutEffect(() => {
    const drop = ({ dataTransfer }: DragEvent): void => {
      if (!dataTransfer?.types.includes("Files")) return;
      dropped(dataTransfer)
        .then(latest.current)
        .catch((error) => showError("What you dropped", error));
    };
    document.addEventListener("drop", drop);
    return () => document.removeEventListener("drop", drop);
  }, []);
}

interface PickerProps {
  label: string;
  take: (inputs: Input[]) => void;
  of?: "file" | "files" | "folder";
  chosen?: File;
}

function Picker({ label, take, of = "file", chosen }: PickerProps): JSX.Element {
  const change = ({ target }: { target: HTMLInputElement }): void => {
    if (target.files?.length) take(picked(target.files));
    target.value = ""; // So that the same file can be picked again.
  };
  return (
    <label className="picker">
      {label}
      {chosen && `: ${chosen.name}`}
      <input
        type="file"
        multiple={of === "files"}
        onChange={change}
        {...(of === "folder" && { webkitdirectory: "" })}
      />
    </label>
  );
}

function PackageForm({ start }: KindProps): JSX.Element {
  const [registry, setRegistry] = useState("npm");
  const [names, setNames] = useState("");
  const send = (event: FormEvent): void => {
    event.preventDefault();
    const words = names.replace(/\s*==\s*/g, "==").match(/[^\s,]+/g);
    if (!words) return;
    setNames("");
    start(words.map((name) => namedPackage(registry, name))).catch((error) => {
      setNames(names);
      showError("Detonate", error);
    });
  };
  return (
    <form className="row" onSubmit={send}>
      Or name packages of
      <select
        aria-label="Registry"
        value={registry}
        onChange={(event) => setRegistry(event.target.value)}
      >
        <option value="npm">npm</option>
        <option value="pypi">PyPI</option>
      </select>
      <input
        aria-label="Packages"
        placeholder="NAME or NAME@VERSION"
        autoCapitalize="off"
        value={names}
        onChange={(event) => setNames(event.target.value)}
      />
      <button>Fetch and detonate</button>
    </form>
  );
}

function Detonate({ start }: KindProps): JSX.Element {
  const take = (inputs: Input[]): void => {
    start(inputs.map(detonation)).catch((error) => showError("Detonate", error));
  };
  useDrop(take);
  return (
    <>
      <div className="row">
        Drop samples or a folder here to detonate them.
        <Picker label="Choose samples" of="files" take={take} />
      </div>
      {useCaller().may_fetch && <PackageForm start={start} />}
    </>
  );
}

function Triage({ start }: KindProps): JSX.Element {
  const [inputs, setInputs] = useState<Input[]>([]);
  const [patch, setPatch] = useState<File>();
  const [name, setName] = useState("");
  const { may_fetch } = useCaller();
  useDrop(setInputs);
  const candidates = triageFiles(inputs);
  const main = candidates.find((one) => one.name === name) ?? candidates[0];
  const run = async (): Promise<void> => {
    if (!main)
      throw new Error("choose a triage file, ending in .toml, with the files that it names");
    const draft = await triage(inputs, main, patch);
    draft.request.fetch = may_fetch;
    await start([draft]);
  };
  return (
    <div className="row">
      Drop a triage file with its PoC, or a bundle's folder.
      <Picker label="Choose files" of="files" take={setInputs} />
      <Picker label="Choose a folder" of="folder" take={setInputs} />
      <Picker label="Patch to try" chosen={patch} take={([{ file }]) => setPatch(file)} />
      {main && (
        <select
          aria-label="Triage file"
          value={main.name}
          onChange={(event) => setName(event.target.value)}
        >
          {candidates.map((one) => (
            <option key={one.name} value={one.name}>
              {one.name}
            </option>
          ))}
        </select>
      )}
      <Action label="Start" className="primary" run={run} />
    </div>
  );
}

const FIRMWARE_LABELS: Record<string, string> = {
  image: "Image",
  a: "First image",
  b: "Second image",
  cases: "Case file",
  shims: "Shims (optional)",
};
const FIRMWARE_INPUTS: Record<string, string[]> = {
  run: ["image", "shims"],
  unpack: ["image"],
  test: ["image", "cases", "shims"],
  fuzz: ["image", "cases", "shims"],
  diff: ["a", "b"],
};

function Firmware({ start }: KindProps): JSX.Element {
  const [action, setAction] = useState("run");
  const [files, setFiles] = useState<Record<string, File>>({});
  const names = FIRMWARE_INPUTS[action];
  const choose = (name: string) => (inputs: Input[]) => {
    if (inputs.length > 1) throw new Error("drop one file at a time");
    setFiles({ ...files, [name]: inputs[0].file });
  };
  const missing = names.find((name) => name !== "shims" && !files[name]);
  useDrop(choose(missing ?? names[0]));
  const run = async (): Promise<void> => {
    if (missing) throw new Error(`choose the ${FIRMWARE_LABELS[missing].toLowerCase()}`);
    await start([
      firmware(
        action,
        Object.fromEntries(Object.entries(files).filter(([name]) => names.includes(name))),
      ),
    ]);
  };
  return (
    <div className="row">
      <select
        aria-label="Command"
        value={action}
        onChange={(event) => setAction(event.target.value)}
      >
        {Object.keys(FIRMWARE_INPUTS).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {names.map((name) => (
        <Picker key={name} label={FIRMWARE_LABELS[name]} chosen={files[name]} take={choose(name)} />
      ))}
      <Action label="Start" className="primary" run={run} />
    </div>
  );
}

const KINDS = { detonation: Detonate, triage: Triage, firmware: Firmware };
type Kind = keyof typeof KINDS;

function metadataFrom(text: string): Record<string, string> {
  const pairOf = (line: string): string[] => {
    const pair = /^([^=]+)=(.*)$/.exec(line);
    if (!pair) throw new Error(`metadata is KEY=VALUE, not "${line}"`);
    return [pair[1].trim(), pair[2].trim()];
  };
  return Object.fromEntries(
    text
      .split("\n")
      .filter((line) => line.trim())
      .map(pairOf),
  );
}

export function SubmitForm(): JSX.Element {
  const [kind, setKind] = useState<Kind>("detonation");
  const [typed, setTyped] = useState<Partial<Record<Kind, Typed>>>({});
  const [metadata, setMetadata] = useState("");
  const start = async (drafts: Draft[]): Promise<void> => {
    for (const { request } of drafts) {
      request.options = await optionsFrom(kind, typed[kind] ?? {}, request.options as Options);
      request.metadata = metadataFrom(metadata);
    }
    await submit(drafts);
  };
  const Files = KINDS[kind];
  return (
    <section className="drop" aria-label="New job">
      <div className="row" role="radiogroup" aria-label="Kind of job">
        {(Object.keys(KINDS) as Kind[]).map((one) => (
          <label key={one} className="choice">
            <input type="radio" name="kind" checked={one === kind} onChange={() => setKind(one)} />{" "}
            {one}
          </label>
        ))}
      </div>
      <Files start={start} />
      <details>
        <summary>Options</summary>
        <label className="field">
          Metadata
          <textarea
            rows={1}
            placeholder="KEY=VALUE, one to a line"
            value={metadata}
            onChange={(event) => setMetadata(event.target.value)}
          />
        </label>
        <OptionsForm
          key={kind}
          kind={kind}
          typed={typed[kind] ?? {}}
          onChange={(own) => setTyped({ ...typed, [kind]: own })}
        />
      </details>
    </section>
  );
}
