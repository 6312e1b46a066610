export { formatJson, formatTree } from "./format.js";
export { inspect } from "./inspect.js";
export { LiveReader } from "./live-reader.js";
export { inspectLive, watchLive, type LiveOptions } from "./live.js";
export { upstreamFirst, type Finding, type Link, type Report } from "./report.js";
export { parseSubject, resolveSubject, type TypedSubject } from "./subject.js";
