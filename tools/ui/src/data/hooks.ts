import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { backend } from "./backend";
import type { Project } from "./project";
import type { Job, Settings } from "./types";

/** What every page may know. A site has no settings and no jobs. */
export interface World {
  project: Project;
  settings?: Settings;
  canWrite: boolean;
  jobs: Job[];
  /** Changes after each compile. */
  generation: number;
}

export const WorldContext = createContext<World>(undefined as never);

export const useWorld = () => useContext(WorldContext);

export interface Loaded<T> {
  value?: T;
  error?: Error;
}

/** Loads again when the subject or the version changes. A new version leaves the old value on screen meanwhile. */
export function useLoad<T>(subject: string | undefined, version: unknown, load: () => Promise<T>): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T> & { subject?: string }>({});
  useEffect(() => {
    let wanted = subject !== undefined;
    if (wanted) {
      load().then(
        (value) => wanted && setLoaded({ subject, value }),
        (error) => wanted && setLoaded({ subject, error }),
      );
    }
    return () => {
      wanted = false;
    };
  }, [subject, version]);
  return loaded.subject === subject ? loaded : {};
}

export function useDocument<T>(path: string | undefined, version: unknown): Loaded<T> {
  return useLoad(path, version, () => backend.get<T>(path as string));
}

/** Changes whenever a job starts, begins to write or ends. */
export function useJobVersion(): string {
  return useWorld()
    .jobs.map((job) => `${job.state}${job.run_id}`)
    .join();
}
