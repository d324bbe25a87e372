// Submitting samples.

import { call } from "./api";
import { complain, el, row } from "./dom";
import type { DetonateOptions, Job } from "./types";

const TIERS = ["fast", "auto", "deep"] as const;

const field = (label: string, input: HTMLElement) => el("label", {}, `${label} `, input);
const select = (...names: string[]) => el("select", {}, ...names.map((name) => new Option(name)));

/** The options that are most often needed. `read` gives those that were changed. */
function optionsForm() {
  const timeout = el("input", { type: "number", min: "1", max: "3600", placeholder: "60" });
  const password = el("input", { placeholder: "infected", autocomplete: "off" });
  const root = el("input", { type: "checkbox" });
  const tier = select(...TIERS);
  const fields = row(
    field("Timeout in seconds", timeout),
    field("Archive password", password),
    field("Tier", tier),
    field("Run as root", root),
  );
  const read = (): DetonateOptions => ({
    timeout: timeout.value ? timeout.valueAsNumber : undefined,
    passwords: password.value ? [password.value] : undefined,
    user: root.checked ? "root" : undefined,
    tier: tier.selectedIndex ? TIERS[tier.selectedIndex] : undefined,
  });
  return { element: el("details", {}, el("summary", {}, "Options"), fields), read };
}

async function detonate(file: File, chosen: DetonateOptions): Promise<Job> {
  const { id } = await call("POST /v1/uploads", {});
  await call("PUT /v1/uploads/{id}/files", { id, name: "sample" }, file);
  const options: DetonateOptions = { ...chosen, name: file.name };
  return call("POST /v1/jobs", {}, { kind: "detonation", upload: id, label: file.name, options });
}

export function dropZone(signal: AbortSignal): HTMLElement {
  const options = optionsForm();
  const submit = async (files: File[]) => {
    complain();
    const refused = [];
    for (const file of files) {
      try {
        const job = await detonate(file, options.read());
        if (files.length === 1) location.hash = `#/jobs/${job.id}`;
      } catch (error) {
        refused.push(`${file.name}: ${(error as Error).message}`);
        complain(refused.join("\n"));
      }
    }
  };
  const picker = el("input", { type: "file", multiple: "" });
  picker.onchange = () => submit([...picker.files!]).then(() => (picker.value = ""));
  // Anywhere on the page, since a browser would otherwise open a sample that misses the box.
  document.addEventListener("drop", (event) => submit([...event.dataTransfer!.files]), { signal });
  const target = el("label", { class: "row" }, "Drop samples here to detonate them, or", picker);
  return el("div", { class: "drop" }, target, options.element);
}
