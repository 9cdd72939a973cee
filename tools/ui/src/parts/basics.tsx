import { micromark } from "micromark";
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Loaded } from "../data/hooks";
import type { Diagnostic } from "../data/types";
import { count } from "../format";
import { link } from "../place";

export type Tone = "good" | "warn" | "bad" | "busy" | "plain";

const tones: Record<string, Tone> = {
  success: "good",
  succeeded: "good",
  allow: "good",
  added: "good",
  running: "busy",
  warning: "warn",
  partialfailure: "warn",
  require_review: "warn",
  retyped: "warn",
  error: "bad",
  failed: "bad",
  failure: "bad",
  deny: "bad",
  removed: "bad",
};

export const toneOf = (state: string): Tone => tones[state.toLowerCase()] ?? "plain";

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

/** Shows a state such as PartialFailure or require_review in words, and in its colour. */
export const State = ({ of }: { of: string }) => <Badge tone={toneOf(of)}>{of.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase()}</Badge>;

export const Notice = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <p class={`notice ${tone}`} role="alert">
    {children}
  </p>
);

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>;

/** Shows a value once it has come, or else why it has not. */
export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (value: T) => ComponentChildren }) {
  if (loaded.error) return <Notice tone="bad">{loaded.error.message}</Notice>;
  return <>{loaded.value !== undefined && children(loaded.value)}</>;
}

export const Card = ({ title, aside, children }: { title: string; aside?: ComponentChildren; children: ComponentChildren }) => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      {aside}
    </header>
    {children}
  </section>
);

export const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(of).map(
      ([name, value]) =>
        Boolean(value) && (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ),
    )}
  </dl>
);

/** Gives the first of many items, and a button for more. */
export function usePage<T>(items: T[], size = 100): [T[], ComponentChildren] {
  const [shown, setShown] = useState(size);
  const more = items.length > shown && (
    <button type="button" class="more" onClick={() => setShown(shown * 4)}>
      Show more of {count(items.length, "item")}
    </button>
  );
  return [items.slice(0, shown), more];
}

export function Table<T>({
  heads,
  items,
  row,
  empty,
}: {
  heads: string[];
  items: T[];
  row: (item: T) => ComponentChildren[];
  empty: string;
}) {
  const [shown, more] = usePage(items);
  if (!items.length) return <Empty>{empty}</Empty>;
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item, i) => (
            <tr key={i}>
              {row(item).map((cell, j) => (
                <td key={j}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export const ModelLink = ({ name, column }: { name: string; column?: string }) => (
  <a class="name" href={link("models", name, { column })}>
    {column ? `${name}.${column}` : name}
  </a>
);

// micromark shows HTML as text, and drops a link whose scheme is not a safe one.
export const Markdown = ({ text }: { text: string }) => (
  <div
    class="prose"
    dangerouslySetInnerHTML={{ __html: micromark(text, { extensions: [gfmTable()], htmlExtensions: [gfmTableHtml()] }) }}
  />
);

export function Findings({ list }: { list: Diagnostic[] }) {
  const [shown, more] = usePage(list);
  return (
    <>
      {shown.map((found, i) => (
        <div class="finding" key={i}>
          <Badge tone={toneOf(found.severity)}>{found.code}</Badge>
          <div>
            <p>{found.message}</p>
            {found.suggestion && <p class="dim">{found.suggestion}</p>}
            <p class="dim">
              {found.model && <ModelLink name={found.model} />} {found.span && `${found.span.file}:${found.span.line}:${found.span.col}`}
            </p>
          </div>
        </div>
      ))}
      {more}
    </>
  );
}
