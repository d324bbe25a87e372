// The frame around every page, and the choice of the page that the address names.

import { ReactNode, useEffect, useRef } from "react";
import { createRoot } from "react-dom/client";
import { call, reachable } from "./api";
import { Caller } from "./caller";
import { h } from "./h";
import { useLoaded } from "./loading";
import { AuditPage, KeysPage } from "./pages/admin";
import { ComparePage } from "./pages/compare";
import { JobPage } from "./pages/job";
import { JobsPage } from "./pages/jobs";
import { OverviewPage } from "./pages/overview";
import { SandboxesPage } from "./pages/sandboxes";
import { SignInPage, redeemLink, signOut } from "./pages/sign_in";
import { TemplatesPage } from "./pages/templates";
import { TerminalPage } from "./pages/terminal";
import { WorkersPage } from "./pages/workers";
import { Action } from "./parts/action";
import { Tabs, WhenLoaded } from "./parts/layout";
import { ExpiryWarnings } from "./parts/lifetime";
import { Notices } from "./parts/notices";
import { place } from "./place";
import { askOtherTabs, session } from "./session";
import { useStore } from "./store";
import type { Platform } from "./types";

const SECTIONS = {
  Overview: "#/",
  Jobs: "#/jobs",
  Sandboxes: "#/sandboxes",
  Templates: "#/templates",
  Workers: "#/workers",
};
const ADMIN_SECTIONS = { ...SECTIONS, Keys: "#/keys", "Audit log": "#/audit" };

function pageAt([section, id, part]: string[], platform?: Platform): ReactNode {
  if (section === "jobs") return id ? <JobPage id={id} part={part} /> : <JobsPage />;
  if (section === "compare" && part) return <ComparePage ids={[id, part]} />;
  if (section === "sandboxes") return id ? <TerminalPage id={id} /> : <SandboxesPage />;
  if (section === "templates") return <TemplatesPage />;
  if (section === "workers") return <WorkersPage />;
  if (section === "keys") return <KeysPage />;
  if (section === "audit") return <AuditPage />;
  return <OverviewPage platform={platform} />;
}

/** A new one for each page, which takes the focus as a newly loaded document would. */
function Main({ children }: { children: ReactNode }): JSX.Element {
  const main = useRef<HTMLElement>(null);
  useEffect(() => main.current!.focus({ preventScroll: true }), []);
  return (
    <main ref={main} tabIndex={-1}>
      {children}
    </main>
  );
}

function SignedIn(): JSX.Element {
  const { steps } = useStore(place);
  const caller = useLoaded(() => call("GET /v1/caller", {}), []);
  // It is unknown until the first guest has run.
  const platform = useLoaded(() => call("GET /v1/platform", {}), [steps[0], steps[1]]).value;
  const links = caller.value?.role === "admin" ? ADMIN_SECTIONS : SECTIONS;
  const [current = ""] =
    Object.entries(links).find(([, href]) => href === `#/${steps[0] ?? ""}`) ?? [];
  return (
    <>
      <header>
        <strong>blastcell</strong>
        <Tabs label="Sections" links={links} current={current} />
        <small className="warn">
          {platform?.hardware_isolation === false &&
            "No KVM: the jail is the only security boundary"}
        </small>
        <Action label="Sign out" run={signOut} />
      </header>
      {!useStore(reachable) && (
        <div className="banner" role="alert">
          The server does not answer, so this page may be out of date. It keeps trying.
        </div>
      )}
      <WhenLoaded loaded={caller}>
        {(who) => (
          <Caller.Provider value={who}>
            <ExpiryWarnings />
            <Main key={steps.join("/")}>{pageAt(steps, platform)}</Main>
          </Caller.Provider>
        )}
      </WhenLoaded>
      <Notices />
    </>
  );
}

function Console(): JSX.Element {
  const { key } = useStore(session);
  return key ? (
    <SignedIn key={key} />
  ) : (
    <>
      <header>
        <strong>blastcell</strong>
      </header>
      <main>
        <SignInPage />
      </main>
    </>
  );
}

// A browser would open a sample that is dropped where nothing takes it.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
addEventListener("hashchange", redeemLink);
void redeemLink().then(() => {
  askOtherTabs();
  createRoot(document.getElementById("console")!).render(<Console />);
});
