// A shell in a sandbox.

import { useEffect, useRef, useState } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { useLoaded } from "../loading";
import { Faint, Title, WhenLoaded } from "../parts/layout";
import { Countdown, Extend, nameOf } from "../parts/lifetime";
import { ShellState, openShell } from "../parts/shell";
import type { Sandbox } from "../types";

function Shell({ box, reload }: { box: Sandbox; reload: () => void }): JSX.Element {
  const screen = useRef<HTMLDivElement>(null);
  const back = useRef<HTMLAnchorElement>(null);
  const [state, setState] = useState<ShellState>({ is: "connecting" });
  const [turn, setTurn] = useState(0);
  useEffect(
    () => openShell(box.id, screen.current!, setState, () => back.current!.focus()),
    [turn],
  );
  return (
    <>
      <div className="row">
        <Title text={nameOf(box)} />
        <span>
          is deleted <Countdown until={box.expires_at} />
        </span>
        <Extend box={box} onDone={reload} />
        {state.is === "ended" && <button onClick={() => setTurn(turn + 1)}>New shell</button>}
        <a ref={back} href="#/sandboxes">
          All sandboxes
        </a>
        <span role="status">
          {state.is === "connecting" && <Faint>Connecting…</Faint>}
          {state.is === "open" && (
            <Faint>Shift+Tab leaves the terminal. The shell runs on if you go.</Faint>
          )}
          {state.is === "ended" && `The shell has ended${state.why ? `: ${state.why}` : "."}`}
        </span>
      </div>
      <div className="screen">
        <div ref={screen} />
      </div>
    </>
  );
}

export function TerminalPage({ id }: { id: string }): JSX.Element {
  const caller = useCaller();
  const loaded = useLoaded(() => call("GET /v1/sandboxes/{id}", { id }), [id], 2000);
  const refusal = `Only ${loaded.value?.owner} or an admin may enter this sandbox.`;
  return (
    <WhenLoaded loaded={loaded}>
      {(box) =>
        caller.owns(box) ? (
          <Shell box={box} reload={loaded.reload} />
        ) : (
          <p role="alert">{refusal}</p>
        )
      }
    </WhenLoaded>
  );
}
