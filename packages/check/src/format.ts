import { printable, table } from "@svcbind/conventions";
import { formatAddress } from "./binding/target.js";
import { STAGES, type BindingReport, type CheckReport, type Failure, type Stage } from "./report.js";

const DAY_MS = 86_400_000;

const labelOf = (stage: Failure["stage"]): string => (stage === "tls" ? "TLS" : stage);

function describeTls({ verified, certificateEnds = "" }: BindingReport, now: Date): string {
  const days = Math.floor((Date.parse(certificateEnds) - now.getTime()) / DAY_MS);
  const date = certificateEnds.slice(0, 10);
  const end = days < 0 ? `ended on ${date}` : `ends on ${date}, in ${days} ${days === 1 ? "day" : "days"}`;
  return `${verified ? "server verified" : "encrypted, but the server is NOT verified"}; its certificate ${end}`;
}

function detailOf(stage: Stage, report: BindingReport, now: Date): string {
  const { host = "", port = 0, account, version, database = "" } = report;
  const details: Record<Stage, () => string> = {
    name: () => host,
    connection: () => `port ${port}`,
    tls: () => describeTls(report, now),
    login: () =>
      `${account ? `as ${account}` : "with no named account"}${version ? `; server version ${version}` : ""}`,
    database: () => database,
  };
  return details[stage]();
}

/** What the failed stage was tried with. */
function subjectOf(
  { stage }: Failure,
  { host, port = 0, account, database }: BindingReport,
): string | undefined {
  if (stage === "login") return account && `as ${account}`;
  if (stage === "database") return database;
  return host && (stage === "name" ? host : formatAddress({ host, port }));
}

function headline({ name, type, failure, passed, checked }: BindingReport): string {
  const title = type ? `${name} (${type})` : name;
  if (!failure) return `${title}: ${passed.includes("login") ? "logged in" : "no login was tried"}`;
  const entry = checked.length > 0 && checked.at(-1) !== "host" ? `, with the entry ${checked.at(-1)}` : "";
  return `${title}: failed at ${labelOf(failure.stage)}${entry}`;
}

function formatBinding(report: BindingReport, now: Date): string {
  const { passed, skipped, failure, notes } = report;
  const rows = STAGES.flatMap((stage) => {
    if (passed.includes(stage)) return [[labelOf(stage), "ok", detailOf(stage, report, now)]];
    return skipped
      .filter((each) => each.stage === stage)
      .map(({ why }) => [labelOf(stage), "not checked", why]);
  });
  if (failure) {
    const subject = subjectOf(failure, report);
    rows.push([labelOf(failure.stage), "FAILED", subject ? `${subject}: ${failure.cause}` : failure.cause]);
  }
  const remarks = [...(failure ? [`Fix: ${failure.fix}`] : []), ...notes.map((note) => `Note: ${note}`)];
  const lines = [...table(rows).split("\n"), ...remarks.map(printable)];
  return [printable(headline(report)), ...lines.map((line) => `  ${line}`)].join("\n");
}

export function formatReport({ bindings }: CheckReport, now: Date): string {
  return bindings.map((report) => formatBinding(report, now)).join("\n\n");
}
