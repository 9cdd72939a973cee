import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useDocument } from "../data/hooks";
import type { Project } from "../data/project";
import type { ModelIndex } from "../data/types";
import { go, link, linkTo } from "../place";

interface Hit {
  label: string;
  kind: string;
  address: string;
}

const shown = 30;

/** Puts a whole match before a prefix, and that before any other part; and in each, nodes before columns. */
function find(typed: string, project: Project, index?: ModelIndex): Hit[] {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1)?.split(".").at(-1);
  if (last === undefined) return [];
  const ranks: Hit[][] = [[], [], []];
  const offer = (name: string, owner: string, kind: string, address: () => string) => {
    const own = name.toLowerCase();
    const rank = ranks[own === last ? 0 : own.startsWith(last) ? 1 : 2] as Hit[];
    if (rank.length === shown || (owner && !own.includes(last))) return;
    const label = owner + name;
    if (words.every((word) => label.toLowerCase().includes(word))) rank.push({ label, kind, address: address() });
  };
  for (const node of project.nodes) offer(node.name, "", node.kind, () => linkTo(node));
  for (const { name, column_names } of index?.models ?? []) {
    for (const column of column_names) offer(column, `${name}.`, "column", () => link("models", name, { column }));
  }
  return ranks.flat().slice(0, shown);
}

export function Search({ project, generation }: { project: Project; generation: number }) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [at, setAt] = useState(0);
  const [open, setOpen] = useState(false);
  const index = useDocument<ModelIndex>(open ? "models" : undefined, generation).value;
  const hits = useMemo(() => find(typed, project, index), [typed, project, index]);

  useEffect(() => {
    const summon = (event: KeyboardEvent) => {
      if ((event.key === "/" && !(event.target instanceof HTMLInputElement)) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
        event.preventDefault();
        input.current?.focus();
      }
    };
    addEventListener("keydown", summon);
    return () => removeEventListener("keydown", summon);
  }, []);
  useEffect(() => void document.getElementById(`hit-${at}`)?.scrollIntoView({ block: "nearest" }), [at]);

  const leave = (hit?: Hit) => {
    if (hit) go(hit.address);
    setTyped("");
    input.current?.blur();
  };
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setAt(Math.max(0, Math.min(hits.length - 1, at + step)));
    else if (event.key === "Escape") leave();
    else if (event.key === "Enter" && hits[at]) leave(hits[at]);
    else return;
    event.preventDefault();
  };
  return (
    <div class="search">
      <input
        ref={input}
        role="combobox"
        aria-label="Search"
        aria-expanded={open && typed !== ""}
        aria-controls="hits"
        aria-activedescendant={`hit-${at}`}
        placeholder="Search models and columns"
        value={typed}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setAt(0);
        }}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={press}
      />
      <kbd>/</kbd>
      {open && typed && (
        <div id="hits" role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {hits.map((hit, i) => (
            <a
              key={hit.address}
              id={`hit-${i}`}
              role="option"
              tabIndex={-1}
              aria-selected={i === at}
              href={hit.address}
              onClick={() => leave()}
            >
              <span class="name">{hit.label}</span>
              <span class="dim">{hit.kind}</span>
            </a>
          ))}
          {!hits.length && <p class="empty">Nothing has that in its name.</p>}
        </div>
      )}
    </div>
  );
}
