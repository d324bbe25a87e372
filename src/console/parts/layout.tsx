// Headings, tables and tabs.

import { ReactNode } from "react";
import { h } from "../h";
import type { Loaded } from "../loading";
import { useTitle } from "../place";
import { messageOf } from "../text";

export function Title({ text }: { text: string }): JSX.Element {
  useTitle(text);
  return <h1>{text}</h1>;
}

export const Faint = ({ children }: { children: ReactNode }): JSX.Element => (
  <span className="faint">{children}</span>
);

interface WhenLoadedProps<T> {
  loaded: Loaded<T>;
  children: (value: T) => ReactNode;
}

export function WhenLoaded<T>({ loaded, children }: WhenLoadedProps<T>): JSX.Element {
  if (loaded.error !== undefined)
    return (
      <p role="alert" className="bad">
        {messageOf(loaded.error)}
      </p>
    );
  return loaded.value === undefined ? (
    <p className="faint">Loading…</p>
  ) : (
    <>{children(loaded.value)}</>
  );
}

interface TableProps<T> {
  items: T[];
  keyOf?: (item: T) => string;
  /** By heading. */
  columns: Record<string, (item: T) => ReactNode>;
  whenEmpty: string;
}

const MAX_ROWS = 1000;

export function Table<T>({ items, keyOf, columns, whenEmpty }: TableProps<T>): JSX.Element {
  if (items.length === 0) return <p className="faint">{whenEmpty}</p>;
  const cells = Object.entries(columns);
  return (
    <div className="scroll">
      <table>
        <thead>
          <tr>
            {cells.map(([heading]) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.slice(0, MAX_ROWS).map((item, n) => (
            <tr key={keyOf?.(item) ?? n}>
              {cells.map(([heading, cell]) => (
                <td key={heading}>{cell(item)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {items.length > MAX_ROWS && (
        <p className="faint">{items.length - MAX_ROWS} more are not shown.</p>
      )}
    </div>
  );
}

interface TabsProps {
  label: string;
  /** Addresses, by title. */
  links: Record<string, string>;
  current: string;
}

export function Tabs({ label, links, current }: TabsProps): JSX.Element {
  return (
    <nav aria-label={label}>
      {Object.entries(links).map(([title, href]) => (
        <a key={title} href={href} aria-current={title === current ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

interface SearchProps {
  hint: string;
  value: string;
  onChange: (value: string) => void;
}

export const SearchBox = ({ hint, value, onChange }: SearchProps): JSX.Element => (
  <input
    type="search"
    placeholder={hint}
    aria-label={hint}
    value={value}
    onChange={(event) => onChange(event.target.value)}
  />
);
