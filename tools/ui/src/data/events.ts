import { useEffect, useState } from "preact/hooks";
import { backend } from "./backend";
import { isSite } from "./site";
import type { Job, Status } from "./types";

export interface News {
  generation: number;
  status?: Status;
  jobs: Job[];
  lost: boolean;
}

// An ended job never goes back to running, whichever of a list and an event comes last.
function merge(known: Job[], fresh: Job[]): Job[] {
  const byID = new Map(known.map((job) => [job.job_id, job]));
  for (const job of fresh) {
    if (job.state !== "running" || (byID.get(job.job_id)?.state ?? "running") === "running") byID.set(job.job_id, job);
  }
  return [...byID.values()].sort((a, b) => b.job_id.localeCompare(a.job_id));
}

/** Follows the server's compiles and jobs. A hidden tab lets go of the stream, as a browser has few connections to a host. */
export function useNews(): News {
  const [news, setNews] = useState<News>({ generation: 0, jobs: [], lost: false });
  useEffect(() => {
    if (isSite) return;
    let stream: EventSource | undefined;
    const compiled = (status: Status) =>
      setNews((old) => {
        const first = old.status === undefined && status.generation === 1;
        const same = old.status?.generation === status.generation && !old.lost;
        return { ...old, status, lost: false, generation: old.generation + (first || same ? 0 : 1) };
      });
    const moved = (jobs: Job[]) => setNews((old) => ({ ...old, jobs: merge(old.jobs, jobs) }));
    const follow = () => {
      stream?.close();
      if (document.hidden && stream) return;
      stream = new EventSource("/api/v1/events");
      stream.addEventListener("compiled", (event) => compiled(JSON.parse(event.data)));
      stream.addEventListener("job", (event) => moved([JSON.parse(event.data)]));
      stream.onerror = () => setNews((old) => ({ ...old, lost: true }));
      stream.onopen = () => {
        backend.get<Status>("compile/status").then(compiled, console.warn);
        backend.get<{ jobs: Job[] }>("jobs").then(({ jobs }) => moved(jobs), console.warn);
      };
    };
    follow();
    document.addEventListener("visibilitychange", follow);
  }, []);
  return news;
}
