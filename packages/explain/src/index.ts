export { awaitArrival, formatArrival } from "./arrival.js";
export { checkEntries } from "./checks/entries.js";
export { checkAddress, SERVICE } from "./checks/address.js";
export { annotationMistakes } from "./checks/annotation-mistakes.js";
export type { Checkup } from "./checks/checkup.js";
export { checkVariables } from "./checks/variables.js";
export { parseClusterHost, type ClusterHost } from "./cluster-host.js";
export { LiveReader } from "./cluster/live-reader.js";
export { parseSubject, resolveSubject, type TypedSubject } from "./cluster/subject.js";
export { formatData, type DataFormat } from "./data-formats.js";
export { inspectLive, watchLive, type LiveOptions } from "./live.js";
export { formatOverview } from "./overview/format.js";
export { overview, type Overview } from "./overview/overview.js";
export { upstreamFirst, type ChainLink, type Fault, type Report } from "./report.js";
export {
  podSpecsOf,
  recordsAt,
  secretReferences,
  WORKLOAD_KINDS,
  type SecretReference,
} from "./secret-references.js";
export { formatTree } from "./tree/format.js";
