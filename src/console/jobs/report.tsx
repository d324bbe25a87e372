// A report's own page, in a frame that runs no script.

import { address, call, target } from "../api";
import { h } from "../h";
import { useLoaded } from "../loading";
import { WhenLoaded } from "../parts/layout";

export function ReportFrame({
  id,
  name = "report.html",
}: {
  id: string;
  name?: string;
}): JSX.Element {
  // A frame can send no header, so its address has a ticket for that one page.
  const source = useLoaded(async () => {
    const { ticket } = await call("GET /v1/jobs/{id}/page/ticket", { id, name });
    return address(target("GET /v1/jobs/{id}/page", { id, name, ticket })).href;
  }, [id, name]);
  // Its links to members, branches and evidence lead back to the console.
  return (
    <WhenLoaded loaded={source}>
      {(src) => (
        <iframe
          key={src}
          sandbox="allow-top-navigation-by-user-activation"
          title="Report"
          src={src}
        />
      )}
    </WhenLoaded>
  );
}
