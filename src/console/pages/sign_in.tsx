// Signing in with a key or a link, and out again.

import { FormEvent, useState } from "react";
import { SignedOut, call, send } from "../api";
import { h } from "../h";
import { Title } from "../parts/layout";
import { showError } from "../parts/notices";
import { replacePlace } from "../place";
import { beginSession, leaveSession, session } from "../session";
import { useStore } from "../store";
import { messageOf } from "../text";

/** Uses the code of a link from `blastcell ui`, if the address has one. */
export async function redeemLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  replacePlace("#/");
  try {
    beginSession((await call("POST /console/session", {}, { code })).key);
  } catch (error) {
    if (session.value.key) showError("That link", error);
    else session.set({ key: "", problem: messageOf(error) });
  }
}

export async function signOut(): Promise<void> {
  const { key } = session.value;
  leaveSession();
  await send("DELETE", "/console/session", { key }).catch((error) => {
    if (error instanceof SignedOut) return;
    const problem = `The console has forgotten its key, but the server could not end it. ${messageOf(error)}`;
    session.set({ key: "", problem });
  });
}

export function SignInPage(): JSX.Element {
  const { problem } = useStore(session);
  const [text, setText] = useState("");
  const signIn = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    const key = text.trim();
    try {
      if (!/^\w+$/.test(key))
        throw new Error("That is not a key. A key is one word that begins with bck_.");
      await send("GET", "/v1/caller", { key });
      beginSession(key);
    } catch (error) {
      session.set({ key: "", problem: messageOf(error) });
    }
  };
  return (
    <>
      <Title text="Sign in" />
      <p>
        Run <code>blastcell ui</code>, or paste a key from <code>blastcell key create NAME</code>.
      </p>
      <form className="row" onSubmit={signIn}>
        <input
          type="password"
          aria-label="API key"
          placeholder="API key"
          autoFocus
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button className="primary">Sign in</button>
      </form>
      {problem && (
        <p role="alert" className="bad">
          {problem}
        </p>
      )}
    </>
  );
}
