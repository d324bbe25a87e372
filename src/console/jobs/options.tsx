// A form for a job's options, made from the API's own description of them.

import { useId } from "react";
import { send } from "../api";
import { h } from "../h";
import { useLoaded } from "../loading";
import { WhenLoaded } from "../parts/layout";
import { spaced } from "../text";

interface Schema {
  $ref?: string;
  type?: string;
  description?: string;
  enum?: string[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
}

interface OpenApi {
  components: { schemas: Record<string, Schema> };
  "x-jobs": Record<string, { options: Schema }>;
}

export type Options = Record<string, unknown>;
/** What the user has typed, by the option's name. An empty text stands for the default. */
export type Typed = Record<string, string>;

/** These follow from the chosen files. */
const SET_BY_FILES = ["name", "name_base64", "names", "file", "patch", "action"];

let openApi: OpenApi | undefined;

async function schemasOf(kind: string): Promise<[string, Schema][]> {
  openApi ??= (await (await send("GET", "/openapi.json")).json()) as OpenApi;
  const type = openApi["x-jobs"][kind].options.$ref!.split("/").pop()!;
  return Object.entries(openApi.components.schemas[type].properties!)
    .filter(([name]) => !SET_BY_FILES.includes(name))
    .map(([name, schema]) => [
      name,
      { description: schema.description, ...(schema.anyOf?.[0] ?? schema) },
    ]);
}

const isLines = (schema: Schema): boolean => schema.items?.type === "string";

function valueOf(name: string, schema: Schema, text: string): unknown {
  if (schema.type === "string") return text;
  if (isLines(schema)) return text.split("\n").filter(Boolean);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`the option ${name} takes ${schema.items ? "a list in JSON" : "a number"}`);
  }
}

/** `base`, with the options that were typed. The server checks their values. */
export async function optionsFrom(
  kind: string,
  typed: Typed,
  base: Options = {},
): Promise<Options> {
  const options = { ...base };
  for (const [name, schema] of await schemasOf(kind)) {
    if (name in typed) options[name] = typed[name] ? valueOf(name, schema, typed[name]) : undefined;
  }
  return options;
}

function textOf(schema: Schema, value: unknown): string {
  if (value === undefined || value === null) return "";
  if (isLines(schema)) return (value as string[]).join("\n");
  return typeof value === "string" ? value : JSON.stringify(value);
}

interface FieldProps {
  name: string;
  schema: Schema;
  value: string;
  onChange: (text: string) => void;
}

function Field({ name, schema, value, onChange }: FieldProps): JSX.Element {
  const id = useId();
  const shared = {
    id,
    value,
    "aria-describedby": `${id}-about`,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  let input = <input {...shared} autoComplete="off" />;
  if (schema.items)
    input = (
      <textarea {...shared} rows={1} placeholder={isLines(schema) ? "One to a line" : "JSON"} />
    );
  if (choices) {
    input = (
      <select {...shared}>
        <option value="">default</option>
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    );
  }
  return (
    <div className="field">
      <label htmlFor={id}>{spaced(name)}</label>
      {input}
      <small id={`${id}-about`}>{schema.description}</small>
    </div>
  );
}

interface FormProps {
  kind: string;
  typed: Typed;
  onChange: (typed: Typed) => void;
  base?: Options;
}

export function OptionsForm({ kind, typed, onChange, base = {} }: FormProps): JSX.Element {
  const schemas = useLoaded(() => schemasOf(kind), [kind]);
  return (
    <WhenLoaded loaded={schemas}>
      {(all) => (
        <div className="fields">
          {all.map(([name, schema]) => (
            <Field
              key={name}
              name={name}
              schema={schema}
              value={typed[name] ?? textOf(schema, base[name])}
              onChange={(text) => onChange({ ...typed, [name]: text })}
            />
          ))}
        </div>
      )}
    </WhenLoaded>
  );
}
