import type { ComponentType } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { useNews } from "./data/events";
import { useDocument, WorldContext } from "./data/hooks";
import { Refusal } from "./data/live";
import { Project } from "./data/project";
import { isSite } from "./data/site";
import type { Outline, Settings } from "./data/types";
import { AuditPage } from "./pages/audit";
import { ExposurePage } from "./pages/exposure";
import { GraphPage } from "./pages/graph";
import { ModelPage } from "./pages/model";
import { ModelsPage } from "./pages/models";
import { PlanPage } from "./pages/plan";
import { PlansPage } from "./pages/plans";
import { ProblemsPage } from "./pages/problems";
import { RunPage } from "./pages/run";
import { RunsPage } from "./pages/runs";
import { ServerPage } from "./pages/server";
import { SignIn } from "./pages/sign-in";
import { Notice } from "./parts/basics";
import { Header } from "./parts/header";
import { type Place, usePlace } from "./place";

interface Section {
  page: string;
  title?: string;
  needsServer?: boolean;
  all: ComponentType<Place>;
  one?: ComponentType<Place>;
}

const everySection: Section[] = [
  { page: "graph", title: "Graph", all: GraphPage },
  { page: "models", title: "Models", all: ModelsPage, one: ModelPage },
  { page: "exposures", all: ModelsPage, one: ExposurePage },
  { page: "problems", title: "Problems", all: ProblemsPage },
  { page: "runs", title: "Runs", needsServer: true, all: RunsPage, one: RunPage },
  { page: "plans", title: "Plans", needsServer: true, all: PlansPage, one: PlanPage },
  { page: "audit", title: "Audit", needsServer: true, all: AuditPage },
  { page: "server", title: "Server", needsServer: true, all: ServerPage },
];

const sections = everySection.filter((section) => !(isSite && section.needsServer));

const Missing = () => <Notice tone="bad">There is no such page.</Notice>;

export function App() {
  const place = usePlace();
  const { generation, status, jobs, lost } = useNews();
  const outline = useDocument<Outline>("dag/outline", generation);
  const settings = useDocument<Settings>(isSite ? undefined : "settings", generation).value;
  const project = useMemo(() => outline.value && new Project(outline.value), [outline.value]);
  const section = sections.find(({ page }) => page === (place.page || "graph"));
  const Page = (place.subject && section?.one) || section?.all || Missing;
  useEffect(() => {
    document.title = [place.subject || section?.title, project?.outline.project, "rocky"].filter(Boolean).join(" · ");
  }, [place, project]);

  if (outline.error instanceof Refusal && outline.error.code === "unauthorized") return <SignIn />;
  const problem = status?.problem ?? outline.error?.message;
  const canWrite = settings?.token?.scope === "full";
  return (
    <>
      <Header sections={sections} current={section?.page} project={project} generation={generation} jobs={jobs} />
      {lost && <Notice tone="warn">The server has stopped. Once it is back, open the address that it prints.</Notice>}
      {problem && <Notice tone="bad">{problem}</Notice>}
      {project && (
        <WorldContext.Provider value={{ project, settings, canWrite, jobs, generation }}>
          <main key={`${place.page}/${place.subject}`} class={section?.page}>
            <Page {...place} />
          </main>
        </WorldContext.Provider>
      )}
    </>
  );
}
