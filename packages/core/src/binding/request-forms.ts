import type { Mapping } from "../mapping/mapping.js";
import { namedEntries, prefixOf, withNamedVariables } from "../projection/env-from.js";
import type { Request } from "../projection/fitting.js";
import type { RecordEntry } from "../projection/record.js";

/** Two ways to give a workload what a binding asks. */
export interface RequestForms {
  full: Request;
  /** Leaves out what is no reason by itself to replace the Pods. The same object as `full` if there is no such thing. */
  sparing: Request;
}

/** A revision that goes missing is no change, and one that cannot reach the Pods is no use. */
function withRevision(request: Request, isUseful: boolean, previous?: RecordEntry): Request {
  const { revision = previous?.revision, ...projection } = request.projection;
  return { ...request, projection: isUseful && revision ? { ...projection, revision } : projection };
}

function withEntriesNamed(request: Request, previous?: RecordEntry): Request {
  const { projection, entries } = request;
  const isSame = previous?.secret === projection.secret && prefixOf(previous) === projection.envFrom;
  const earlier = isSame ? namedEntries(previous) : [];
  // A Secret that is revoked or lost has no entries, and takes no variable away that would have to be put back.
  const names = entries?.length || earlier.length === 0 ? entries : earlier;
  if (!names) return request;
  const named = withNamedVariables(projection, names);
  return { ...request, projection: named, entries: undefined };
}

export function formsOf(
  request: Request,
  restartsOnChange: boolean,
  mapping: Mapping,
  previous: RecordEntry | undefined,
): RequestForms {
  const tracked = withRevision(request, restartsOnChange && mapping.annotations !== undefined, previous);
  const full = withEntriesNamed(tracked, previous);
  if (!previous) return { full, sparing: full };

  const keepsSource = previous.envFrom !== undefined && previous.envFrom === request.projection.envFrom;
  const sparing = keepsSource ? tracked : full;
  const skipsRevision = tracked.projection.revision && !previous.revision && !request.needsRevision;
  return { full, sparing: skipsRevision ? withRevision(sparing, false) : sparing };
}
