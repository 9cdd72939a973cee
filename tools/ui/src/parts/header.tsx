import { useEffect, useState } from "preact/hooks";
import type { Project } from "../data/project";
import type { Job } from "../data/types";
import { link } from "../place";
import { Badge } from "./basics";
import { Search } from "./search";

interface Props {
  sections: { page: string; title?: string }[];
  current?: string;
  project?: Project;
  generation: number;
  jobs: Job[];
}

export function Header({ sections, current, project, generation, jobs }: Props) {
  const total = (kind: "errors" | "warnings") => project?.nodes.reduce((sum, node) => sum + (node[kind] ?? 0), 0) ?? 0;
  const [errors, warnings] = [total("errors"), total("warnings")];
  const writing = jobs.some((job) => job.state === "running" && job.kind !== "plan");
  return (
    <header class="top">
      <a class="brand" href={link("graph")}>
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M1 21 9 4l4.5 9L16 9l7 12z" />
        </svg>
        {project?.outline.project ?? "rocky"}
      </a>
      <nav>
        {sections.map(
          ({ page, title }) =>
            title && (
              <a key={page} href={link(page)} aria-current={page === current ? "page" : undefined}>
                {title}
                {page === "problems" && errors + warnings > 0 && <Badge tone={errors ? "bad" : "warn"}>{errors || warnings}</Badge>}
                {page === "runs" && writing && <Badge tone="busy">running</Badge>}
              </a>
            ),
        )}
      </nav>
      {project && <Search project={project} generation={generation} />}
      <ThemeSwitch />
    </header>
  );
}

function ThemeSwitch() {
  const [chosen, setChosen] = useState(() => localStorage.getItem("theme"));
  const other = (chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark";
  useEffect(() => {
    if (!chosen) return;
    localStorage.setItem("theme", chosen);
    document.documentElement.style.colorScheme = chosen;
    dispatchEvent(new Event("theme"));
  }, [chosen]);
  return (
    <button type="button" class="theme" aria-label={`Switch to the ${other} theme`} onClick={() => setChosen(other)}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d="M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1zm0 1.4v11.2a5.6 5.6 0 0 1 0-11.2z" fill-rule="evenodd" />
      </svg>
    </button>
  );
}
