import { checkSelector, NotReady, type LabelRequirement, type LabelSelector } from "@svcbind/kube";

const EQUALITY = /^([^\s=!]+)\s*(==?|!=)\s*([^\s=!]*)$/;
const MEMBERSHIP = /^(\S+)\s+(in|notin)\s*\(([^()]*)\)$/;
const EXISTENCE = /^(!?)\s*([^\s=!()]+)$/;

function requirementOf(term: string): LabelRequirement {
  const [, key, sign, value = ""] = EQUALITY.exec(term) ?? [];
  if (key) return { key, operator: sign === "!=" ? "NotIn" : "In", values: [value] };
  const [, member, word, list = ""] = MEMBERSHIP.exec(term) ?? [];
  if (member)
    return {
      key: member,
      operator: word === "in" ? "In" : "NotIn",
      values: list.split(",").map((each) => each.trim()),
    };
  const [, negation, label] = EXISTENCE.exec(term) ?? [];
  if (label) return { key: label, operator: negation ? "DoesNotExist" : "Exists" };
  throw new NotReady(
    "InvalidSelector",
    `selector: ${JSON.stringify(term)} is none of a=b, a!=b, a in (b,c), a notin (b,c), a and !a`,
  );
}

/** Reads a selector as `kubectl -l` takes it. Throws NotReady (`InvalidSelector`). */
export function parseSelector(text: string): LabelSelector {
  const matchLabels = new Map<string, string>();
  const matchExpressions: LabelRequirement[] = [];
  // Commas between brackets separate values.
  for (const requirement of text.split(/,(?![^(]*\))/).map((term) => requirementOf(term.trim()))) {
    const { key, operator, values = [] } = requirement;
    if (operator === "In" && values.length === 1 && !matchLabels.has(key)) matchLabels.set(key, values[0]!);
    else matchExpressions.push(requirement);
  }
  const selector = {
    ...(matchLabels.size > 0 && { matchLabels: Object.fromEntries(matchLabels) }),
    ...(matchExpressions.length > 0 && { matchExpressions }),
  };
  checkSelector(selector);
  return selector;
}
