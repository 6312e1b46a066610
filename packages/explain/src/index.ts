export { annotationMistakes } from "./annotation-mistakes.js";
export { formatJson, formatTree } from "./format.js";
export { LiveReader } from "./live-reader.js";
export { inspectLive, watchLive, type LiveOptions } from "./live.js";
export { upstreamFirst, type Finding, type Link, type Report } from "./report.js";
export { parseSubject, resolveSubject, type TypedSubject } from "./subject.js";
export { formatOverview } from "./overview/format.js";
export { overview, type Overview } from "./overview/overview.js";
