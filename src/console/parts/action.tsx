// Buttons that change something. None acts twice for a double click, or while it is at work.

import { KeyboardEvent, MouseEvent, ReactNode, useRef, useState } from "react";
import { h } from "../h";
import { messageOf } from "../text";
import { Dialog } from "./dialog";
import { showError } from "./notices";

interface ActionProps {
  label: string;
  run: () => Promise<unknown>;
  className?: string;
  onError?: (error: unknown) => void;
}

const ignoreHeldKey = (event: KeyboardEvent): unknown =>
  event.repeat && event.key === "Enter" && event.preventDefault();

export function Action({ label, run, className, onError }: ActionProps): JSX.Element {
  const [busy, setBusy] = useState(false);
  const running = useRef(false); // The state would change too late for a second click.
  const click = async ({ detail }: MouseEvent): Promise<void> => {
    if (running.current || detail > 1) return;
    setBusy((running.current = true));
    await run().catch(onError ?? ((error) => showError(label, error)));
    setBusy((running.current = false));
  };
  // A disabled button would lose the focus.
  return (
    <button
      type="button"
      className={className}
      aria-disabled={busy}
      onClick={click}
      onKeyDown={ignoreHeldKey}
    >
      {label}
    </button>
  );
}

interface AskProps {
  label: string;
  question: string;
  /** The label of the dialog's own button. */
  answer: string;
  run: () => Promise<unknown>;
  className?: string;
  children?: ReactNode;
}

/** Asks first. In the dialog, the focus starts on Close. */
export function AskedAction({
  label,
  question,
  answer,
  run,
  className,
  children,
}: AskProps): JSX.Element {
  const [open, setOpen] = useState(false);
  const [problem, setProblem] = useState("");
  const ask = async (): Promise<void> => {
    setProblem("");
    setOpen(true);
  };
  return (
    <>
      <Action label={label} className={className} run={ask} />
      {open && (
        <Dialog title={question} onClose={() => setOpen(false)}>
          {children}
          {problem && (
            <p role="alert" className="bad">
              {problem}
            </p>
          )}
          <div className="row">
            <Action
              label={answer}
              className={className === "danger" ? className : "primary"}
              run={() => run().then(() => setOpen(false))}
              onError={(error) => setProblem(messageOf(error))}
            />
          </div>
        </Dialog>
      )}
    </>
  );
}
