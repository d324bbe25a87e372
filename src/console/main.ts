// Signs in, and shows the page that the address names.

import { SignedOut, call, session } from "./api";
import { Page, complain, el } from "./dom";
import { jobPage } from "./job";
import { jobsPage } from "./jobs";
import { sandboxesPage } from "./sandboxes";
import { templatesPage } from "./templates";
import { terminalPage } from "./terminal";
import { workersPage } from "./workers";

const signInPage: Page = async (main) => {
  const key = el("input", { type: "password", "aria-label": "API key", placeholder: "API key" });
  const form = el("form", { class: "row" }, key, el("button", {}, "Sign in"));
  form.onsubmit = (event) => {
    event.preventDefault();
    session.key = key.value.trim();
    complain();
    show();
  };
  const help = "Run `blastcell ui`, or paste a key from `blastcell key create NAME`.";
  main.append(el("h1", {}, "Sign in"), el("p", {}, help), form);
  key.focus();
};

function pageFor(section: string, id: string): Page {
  if (!session.key) return signInPage;
  if (section === "templates") return templatesPage;
  if (section === "workers") return workersPage;
  if (section === "sandboxes") return id ? terminalPage : sandboxesPage;
  return id ? jobPage : jobsPage;
}

async function showIsolation() {
  const platform = await call("GET /v1/platform", {});
  const warning = "No KVM: the jail is the only security boundary";
  document.getElementById("isolation")!.textContent = platform.hardware_isolation ? "" : warning;
}

let current = new AbortController();

function show() {
  current.abort();
  const { signal } = (current = new AbortController());
  const [, section = "jobs", id = "", part = ""] = location.hash.split("/");
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.removeAttribute("aria-current");
    if (link.hash === `#/${section}`) link.setAttribute("aria-current", "page");
  }
  document.getElementById("sign-out")!.hidden = !session.key;
  // A new element each time, so that a page that was left cannot draw on the next.
  const main = el("main", { tabindex: "-1" });
  document.querySelector("main")!.replaceWith(main);
  main.focus();
  pageFor(section, id)(main, signal, id, part).catch((error) => signal.aborted || complain(error));
  if (session.key) showIsolation().catch(() => {}); // Unknown until the first guest has run.
}

async function arrive() {
  complain();
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) {
    history.replaceState(null, "", "#/jobs");
    session.key = (await call("POST /console/session", {}, { code })).key;
  }
}

async function signOut() {
  current.abort();
  complain();
  await call("DELETE /console/session", {}).catch((error: Error) => {
    if (error instanceof SignedOut) return;
    complain(`This tab has forgotten its key, but the server could not end it. ${error.message}`);
  });
  session.key = "";
  show();
}

const navigate = () => arrive().catch(complain).then(show);
addEventListener("hashchange", navigate);
addEventListener("signedout", show);
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
document.getElementById("sign-out")!.onclick = signOut;
void navigate();
