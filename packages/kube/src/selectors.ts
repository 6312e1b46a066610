import { NotReady } from "./errors.js";

export interface LabelRequirement {
  key: string;
  operator: string;
  values?: string[] | undefined;
}

export interface LabelSelector {
  matchLabels?: Record<string, string> | undefined;
  matchExpressions?: LabelRequirement[] | undefined;
}

const NAME = /^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$/;
const DOMAIN = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

/** The selector as one list, with `matchLabels` as `In`. */
export function requirements({ matchLabels = {}, matchExpressions = [] }: LabelSelector): LabelRequirement[] {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({
    key,
    operator: "In",
    values: [value],
  }));
  return [...equalities, ...matchExpressions];
}

function flawOf({ key, operator, values = [] }: LabelRequirement): string | undefined {
  const slash = key.indexOf("/");
  if (!NAME.test(key.slice(slash + 1)) || (slash >= 0 && !DOMAIN.test(key.slice(0, slash)))) {
    return "is not a label key";
  }
  const badValue = values.find((value) => value !== "" && !NAME.test(value));
  if (badValue !== undefined) return `has ${JSON.stringify(badValue)}, which is not a label value`;
  if (operator === "In" || operator === "NotIn") {
    return values.length > 0 ? undefined : `needs values for ${operator}`;
  }
  if (operator === "Exists" || operator === "DoesNotExist") {
    return values.length === 0 ? undefined : `takes no values for ${operator}`;
  }
  return `has the operator ${JSON.stringify(operator)}; use In, NotIn, Exists or DoesNotExist`;
}

// A selector is tried on every object of its kind that changes in its namespace.
const MAX_TERMS = 1024;

/** Throws NotReady (`InvalidSelector`) for a selector that Kubernetes would refuse, or that is too large. */
export function checkSelector(selector: LabelSelector): void {
  const all = requirements(selector);
  if (all.reduce((sum, { values = [] }) => sum + (values.length || 1), 0) > MAX_TERMS)
    throw new NotReady("InvalidSelector", `selector: it is past the limit of ${MAX_TERMS} values`);
  for (const requirement of all) {
    const flaw = flawOf(requirement);
    if (flaw) throw new NotReady("InvalidSelector", `selector: ${JSON.stringify(requirement.key)} ${flaw}`);
  }
}

/** An empty selector matches everything, and an unknown operator nothing. */
export function matchesSelector(selector: LabelSelector, labels: Record<string, string> = {}): boolean {
  return requirements(selector).every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    const listed = value !== undefined && values.includes(value);
    if (operator === "In") return listed;
    if (operator === "NotIn") return !listed;
    if (operator === "Exists") return value !== undefined;
    return operator === "DoesNotExist" && value === undefined;
  });
}

/** The form that `labelSelector=` and kubectl take. Checked first, so that no value can act as syntax. */
export function formatSelector(selector: LabelSelector): string {
  checkSelector(selector);
  const terms = requirements(selector).map(({ key, operator, values = [] }) => {
    if (operator === "Exists") return key;
    if (operator === "DoesNotExist") return `!${key}`;
    if (values.length === 1) return `${key}${operator === "In" ? "=" : "!="}${values.join()}`;
    return `${key} ${operator.toLowerCase()} (${values.join()})`;
  });
  return terms.join();
}
