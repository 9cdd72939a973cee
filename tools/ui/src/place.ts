import { useLayoutEffect, useState } from "preact/hooks";
import type { Kind } from "./data/types";

/** What the address says is on screen: #/page/subject?query. */
export interface Place {
  page: string;
  subject: string;
  query: URLSearchParams;
}

function current(): Place {
  const [, page = "", subject = "", query] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  return { page, subject: new URLSearchParams(`s=${subject}`).get("s") ?? "", query: new URLSearchParams(query) };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(current);
  useLayoutEffect(() => addEventListener("hashchange", () => setPlace(current())), []);
  return place;
}

export function link(page: string, subject = "", query: Record<string, string | undefined> = {}): string {
  const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]))).toString();
  return `#/${page}${subject && `/${encodeURIComponent(subject)}`}${search && `?${search}`}`;
}

export const linkTo = ({ name, kind }: { name: string; kind: Kind }) => link(kind === "exposure" ? "exposures" : "models", name);

export function go(address: string) {
  location.hash = address;
}
