// What analysts say of an ended job: their own verdict, tags and notes.

import { FormEvent, ReactNode, useState } from "react";
import { call } from "../api";
import { useCaller } from "../caller";
import { h } from "../h";
import { Action, AskedAction } from "../parts/action";
import { Faint } from "../parts/layout";
import { showError } from "../parts/notices";
import { linkTo } from "../place";
import { formatTime, spaced } from "../text";
import type { Job, ReviewChange, ReviewNote, ReviewTag } from "../types";

const VERDICTS = ["malicious", "suspicious", "benign"] as const;

type Change = (change: ReviewChange) => Promise<void>;

const Author = ({ of }: { of: { by: string; at: string } }): JSX.Element => (
  <Faint>
    {of.by}, <time>{formatTime(of.at)}</time>
  </Faint>
);

export const TagLink = ({ tag }: { tag: ReviewTag }): JSX.Element => (
  <a
    className="tag"
    href={linkTo(["jobs"], { q: tag.name.includes('"') ? tag.name : `"tag:${tag.name}"` })}
  >
    {tag.name}
  </a>
);

function Verdict({ job, change }: { job: Job; change?: Change }): JSX.Element {
  const given = job.review?.verdict;
  return (
    <section>
      <h2>Verdict</h2>
      <p className="words">
        The lab's: <span className={job.verdict}>{spaced(job.verdict!)}</span>
      </p>
      <p className="words">
        An analyst's: {given ? <span className={given.verdict}>{given.verdict}</span> : "none"}
        {given && <Author of={given} />}
      </p>
      {change && (
        <div className="row">
          {VERDICTS.map((verdict) => (
            <Action key={verdict} label={`Mark ${verdict}`} run={() => change({ verdict })} />
          ))}
          {given && <Action label="Withdraw" run={() => change({ remove_verdict: true })} />}
        </div>
      )}
      <Faint>Lists, iocs.csv, stix.json and misp.json follow an analyst's verdict.</Faint>
    </section>
  );
}

interface AdderProps {
  label: string;
  text: string;
  add: () => Promise<void>;
  children: ReactNode;
}

function Adder({ label, text, add, children }: AdderProps): JSX.Element {
  const [busy, setBusy] = useState(false);
  const submit = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    if (busy || !text.trim()) return;
    setBusy(true);
    await add().catch((error) => showError(label, error));
    setBusy(false);
  };
  return (
    <form className="row" onSubmit={submit}>
      {children}
      <button aria-disabled={busy}>{label}</button>
    </form>
  );
}

function Tags({ tags, change }: { tags: ReviewTag[]; change?: Change }): JSX.Element {
  const [text, setText] = useState("");
  return (
    <section>
      <h2>Tags</h2>
      {tags.length === 0 && <Faint>None.</Faint>}
      {tags.map((tag) => (
        <div key={tag.name} className="row" role="group" aria-label={`Tag ${tag.name}`}>
          <TagLink tag={tag} />
          <Author of={tag} />
          {change && <Action label="Remove" run={() => change({ remove_tags: [tag.name] })} />}
        </div>
      ))}
      {change && (
        <Adder
          label="Add tags"
          text={text}
          add={async () => {
            await change({ tags: text.split(",").filter((name) => name.trim()) });
            setText("");
          }}
        >
          <input
            aria-label="New tags"
            placeholder="With commas between"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </Adder>
      )}
    </section>
  );
}

/** By job. What was typed is still there after a look at the report. */
const unsentNotes = new Map<string, string>();

interface NotesProps {
  id: string;
  notes: ReviewNote[];
  change?: Change;
}

function Notes({ id, notes, change }: NotesProps): JSX.Element {
  const [text, showText] = useState(unsentNotes.get(id) ?? "");
  const setText = (next: string): void => {
    unsentNotes.set(id, next);
    showText(next);
  };
  const caller = useCaller();
  return (
    <section>
      <h2>Notes</h2>
      {notes.length === 0 && <Faint>None.</Faint>}
      {notes.map((note) => (
        <article key={note.id} className="note">
          <div className="row spread">
            <Author of={note} />
            {change && caller.owns({ owner: note.by }) && (
              <AskedAction
                label="Delete"
                className="danger"
                question="Delete this note?"
                answer="Delete it"
                run={() => change({ remove_note: note.id })}
              />
            )}
          </div>
          <p>{note.text}</p>
        </article>
      ))}
      {change && (
        <Adder
          label="Add note"
          text={text}
          add={() => change({ note: text }).then(() => setText(""))}
        >
          <textarea
            aria-label="New note"
            rows={3}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </Adder>
      )}
    </section>
  );
}

export function ReviewPanel({ job, onChange }: { job: Job; onChange: () => void }): JSX.Element {
  const { id, review } = job;
  const send: Change = (body) => call("POST /v1/jobs/{id}/review", { id }, body).then(onChange);
  const change = useCaller().maySubmit ? send : undefined;
  return (
    <div className="review">
      {job.verdict && <Verdict job={job} change={change} />}
      <Tags tags={review?.tags ?? []} change={change} />
      <Notes key={id} id={id} notes={review?.notes ?? []} change={change} />
    </div>
  );
}
