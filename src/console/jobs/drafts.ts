// Turns the files that a user drops or picks into the inputs of each kind of job.

import type { Options } from "./options";
import type { Draft, Input } from "./upload";

const MAX_FILES = 10_000;
const BUNDLE_FILE = ".bundle";

/** As src/jobs/triage/bundle.h has it. */
interface Bundle {
  options: Options;
  executables: string[];
  folders: string[];
}

async function walk(entry: FileSystemEntry, found: Input[]): Promise<void> {
  if (entry.isFile) {
    if (found.length === MAX_FILES) throw new Error(`that is more than ${MAX_FILES} files`);
    const file = await new Promise<File>((ok, fail) =>
      (entry as FileSystemFileEntry).file(ok, fail),
    );
    found.push({ name: entry.fullPath.slice(1), file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((ok, fail) => reader.readEntries(ok, fail));
  for (let some = await next(); some.length > 0; some = await next()) {
    for (const child of some) await walk(child, found);
  }
}

/** The files of a drop, with all that its folders hold. */
export async function dropped({ items }: DataTransfer): Promise<Input[]> {
  // The items are gone once the event is over.
  const tops = [...items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()] as const);
  const found: Input[] = [];
  for (const [entry, file] of tops) {
    if (entry?.isDirectory) await walk(entry, found);
    else if (file) found.push({ name: file.name, file });
  }
  if (found.length === 0) throw new Error("it holds no file");
  return found;
}

export const picked = (files: FileList): Input[] =>
  [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

export function detonation({ name, file }: Input): Draft {
  return {
    request: { kind: "detonation", label: name, options: { name: file.name } },
    inputs: [{ name: "sample", file }],
  };
}

const PACKAGE_PAGES = {
  npm: /^https:\/\/(?:www\.)?npmjs\.com\/package\/((?:@[^/]+\/)?[^/?#]+)(?:\/v\/([^/?#]+))?/,
  pypi: /^https:\/\/pypi\.org\/project\/([^/?#]+)(?:\/([^/?#]+))?/,
};

function purlOf(registry: string, name: string): string {
  for (const [type, pattern] of Object.entries(PACKAGE_PAGES)) {
    const parts = pattern.exec(name);
    if (parts) return `pkg:${type}/${parts.slice(1).filter(Boolean).join("@")}`;
  }
  return /^pkg:/i.test(name) ? name : `pkg:${registry}/${name.replace("==", "@")}`;
}

/** `name` is as in left-pad@1.3.0 or requests==2.31.0, a package URL, or its page's address. */
export function namedPackage(registry: string, name: string): Draft {
  const purl = purlOf(registry, name);
  return { request: { kind: "detonation", label: purl, package: purl, options: {} }, inputs: [] };
}

/** A browser does not tell a file's mode. */
async function looksExecutable(file: File): Promise<boolean> {
  const start = await file.slice(0, 4).text();
  return start.startsWith("#!") || start === "\x7fELF";
}

const depthOf = (input: Input): number => input.name.split("/").length;

/** The files among `inputs` that may be the triage file: those that lie highest. */
export function triageFiles(inputs: Input[]): Input[] {
  const top = Math.min(...inputs.map(depthOf));
  return inputs.filter((input) => depthOf(input) === top && input.name.endsWith(".toml"));
}

export async function triage(all: Input[], main: Input, patch?: File): Promise<Draft> {
  const folder = main.name.slice(0, -main.file.name.length);
  const within = all
    .filter(({ name }) => name.startsWith(folder))
    .map(({ name, file }) => ({ name: name.slice(folder.length), file }));
  const listing = within.find(({ name }) => name === BUNDLE_FILE);
  const bundle: Bundle | undefined = listing && JSON.parse(await listing.file.text());
  const inputs: Input[] = [];
  for (const { name, file } of within.filter((input) => input !== listing)) {
    inputs.push({
      name,
      file,
      executable: bundle?.executables.includes(name) ?? (await looksExecutable(file)),
    });
  }
  // A file from elsewhere does not get to allow real hosts.
  const options: Options = { ...bundle?.options, allow: undefined, file: main.file.name };
  if (patch) {
    if (within.every(({ name }) => name !== patch.name))
      inputs.push({ name: patch.name, file: patch });
    else inputs.find(({ name }) => name === patch.name)!.file = patch;
    options.patch = patch.name;
  }
  return {
    request: { kind: "triage", label: main.name, options },
    inputs,
    folders: bundle?.folders,
  };
}

/** `files` has them by the names of the job's inputs. */
export function firmware(action: string, files: Record<string, File>): Draft {
  const inputs = Object.entries(files).map(([name, file]) => ({ name, file }));
  const names = Object.fromEntries(inputs.map(({ name, file }) => [name, file.name]));
  const label = action === "diff" ? `${names.a} and ${names.b}` : names.image;
  return { request: { kind: "firmware", label, options: { action, names } }, inputs };
}
