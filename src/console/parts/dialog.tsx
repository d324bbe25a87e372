// A modal dialog. The browser keeps the focus in it, and closes it at Escape.

import { MouseEvent, ReactNode, useId, useLayoutEffect, useRef } from "react";
import { h } from "../h";

interface Props {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

/** The second half of the double click that opened a dialog lands on its backdrop. */
function keepFocus(event: MouseEvent): void {
  if (event.detail > 1 && event.target === event.currentTarget) event.preventDefault();
}

export function Dialog({ title, onClose, wide, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close(); // That gives the focus back.
  }, []);
  return (
    <dialog
      ref={dialog}
      className={wide ? "wide" : ""}
      aria-labelledby={id}
      onClose={onClose}
      onMouseDown={keepFocus}
    >
      <div className="row spread">
        <h2 id={id}>{title}</h2>
        <button type="button" onClick={({ detail }) => detail > 1 || onClose()}>
          Close
        </button>
      </div>
      {children}
    </dialog>
  );
}
