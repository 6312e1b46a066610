import { printable, table } from "@svcbind/conventions";
import { fieldAt, formatSelector, labelSelectorSchema, NotReady, type ObjectRef } from "@svcbind/kube";
import { countOf, describeLags, inBrief, nameOf, paragraphs } from "../phrases.js";
import type { PodTally } from "../report.js";
import type { Health } from "./health.js";
import type { Overview } from "./overview.js";

const MOST_IN_A_CELL = 3;
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

type Row = Health & { namespace?: string | undefined; pods?: PodTally | undefined };
/** By its heading. */
type Columns<Each> = Record<string, (row: Each) => string>;

const shortName = (ref: ObjectRef | undefined, home = ref?.namespace): string =>
  ref ? nameOf(ref, home) : "-";
const cellOf = (names: readonly string[]): string => inBrief(names, MOST_IN_A_CELL, ",") || "none";

function ago(time: string | undefined, now: Date): string {
  const seconds = Math.max(0, Math.floor((now.getTime() - Date.parse(time ?? "")) / 1000));
  if (Number.isNaN(seconds)) return "-";
  const [unit, size] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit} ago`;
}

function grantees(to: unknown): string {
  const namespaces = [fieldAt(to, "namespaces") ?? []].flat().map(String);
  const selector = labelSelectorSchema.safeParse(fieldAt(to, "selector")).data;
  try {
    return cellOf([(selector && formatSelector(selector)) || [], namespaces].flat());
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    return cellOf(namespaces);
  }
}

function section<Each extends Row>(
  rows: readonly Each[],
  showsNamespaces: boolean,
  before: Columns<Each>,
  after: Columns<Each> = {},
): string[] {
  const columns = Object.entries<(row: Each) => string>({
    ...(showsNamespaces && { NAMESPACE: ({ namespace = "" }) => namespace }),
    ...before,
    ...(rows.some(({ pods }) => pods) && { PODS: ({ pods }) => (pods ? countOf(pods) : "-") }),
    HEALTH: ({ health }) => health,
    ...after,
    "BROKEN LINK": ({ brokenLink, namespace }) =>
      brokenLink ? `${nameOf(brokenLink, namespace)} (${brokenLink.reason})` : "-",
  });
  const cells = rows.map((row) => columns.map(([, cell]) => cell(row)));
  return rows.length > 0 ? [table([columns.map(([heading]) => heading), ...cells])] : [];
}

/** `scope` is the namespace that it is of, or undefined for all. */
export function formatOverview(overview: Overview, scope: string | undefined, now: Date): string {
  const { bindings, readers, exports, unused, atRisk, warnings, unseen } = overview;
  const isWide = scope === undefined;
  const SERVICE = ({ service, namespace }: { service: ObjectRef | undefined } & Row): string =>
    shortName(service, namespace);
  const lagging = [...bindings.map((row) => ({ ...row, kind: "ServiceBinding" })), ...readers].flatMap(
    (row) => {
      const rest = row.pods?.rest.filter(({ lag }) => lag !== "Presumed") ?? [];
      return rest.length > 0 ? `Other Pods of ${nameOf(row, scope)}: ${describeLags(rest)}` : [];
    },
  );
  const notes = [
    ...lagging,
    ...atRisk.map((workload) => `At risk: ${nameOf(workload, scope)}: ${workload.risk}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...unseen.map((note) => `Not checked: ${note}`),
  ];
  return paragraphs(
    bindings.length === 0 ? ["There are no bindings."] : [],
    section(
      bindings,
      isWide,
      {
        BINDING: ({ name }) => name,
        SERVICE,
        WORKLOADS: ({ workloads }) => cellOf(workloads.map((each) => shortName(each))),
      },
      { "LAST ROTATION": ({ lastRotation }) => ago(lastRotation, now) },
    ),
    section(readers, isWide, {
      "READER WITH NO BINDING": (row) => shortName(row),
      SECRET: ({ secret }) => secret,
    }),
    section(exports, isWide, {
      EXPORT: ({ name }) => name,
      SERVICE,
      "GRANTED TO": ({ to }) => grantees(to),
      IMPORTS: ({ importers, importerCount }) =>
        cellOf(
          Array.from(
            { length: importerCount },
            (_, index) => `${importers[index]?.namespace}/${importers[index]?.name}`,
          ),
        ),
    }),
    section(unused, isWide, { "UNUSED MAPPER": (row) => shortName(row), SERVICE }),
    notes.map(printable),
  );
}
