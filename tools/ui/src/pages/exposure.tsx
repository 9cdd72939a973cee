import { useWorld } from "../data/hooks";
import { Badge, Facts, Markdown, ModelLink, Notice } from "../parts/basics";
import { Neighbours } from "../parts/lineage";
import type { Place } from "../place";

export function ExposurePage({ subject }: Place) {
  const { project } = useWorld();
  const exposure = project.outline.exposures.find(({ name }) => name === subject);
  if (!exposure) return <Notice tone="bad">The project has no exposure named {subject}.</Notice>;
  const { label, type, owner, description, url = "" } = exposure;
  const reads = project.find(subject, ["exposure"])?.parents.map(({ name }) => <ModelLink key={name} name={name} />);
  const address = /^https?:\/\//i.test(url) ? (
    <a href={url} rel="noreferrer">
      {url}
    </a>
  ) : (
    url
  );
  return (
    <>
      <div class="heading">
        <h1>{label ?? subject}</h1>
        <Badge>{type ?? "exposure"}</Badge>
      </div>
      {description && <Markdown text={description} />}
      <Facts of={{ Owner: owner, Address: address, Reads: reads }} />
      <Neighbours name={subject} kind="exposure" />
    </>
  );
}
