import { live } from "./live";
import { isSite, site } from "./site";
import type { ColumnName, Direction, Trace } from "./types";

/** Where the pages get their data: a server, or the file that `rocky docs` wrote. */
export interface Backend {
  /** Gives the document at a path under /api/v1. */
  get<T>(path: string): Promise<T>;
  trace(column: ColumnName, direction: Direction): Promise<Trace>;
}

export const backend: Backend = isSite ? site : live;
