// The list of templates.

import { call } from "./api";
import { Page, el, faint, formatSize, table } from "./dom";

export const templatesPage: Page = async (main) => {
  const rows = (await call("GET /v1/templates", {})).map((one) =>
    one.generation
      ? [one.name, `${one.cpu}`, `${one.memory_mb} MiB`, formatSize(one.size_bytes), one.misfit]
      : [one.name, "", "", "", faint("baked on first use")],
  );
  const headings = ["Name", "CPUs", "Memory", "Stored", "Note"];
  main.append(el("h1", {}, "Templates"), table(headings, rows, "No templates."));
};
