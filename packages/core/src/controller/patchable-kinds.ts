import {
  isSecret,
  splitApiVersion,
  type Client,
  type Discovery,
  type PolicyRule,
  type Resource,
} from "@svcbind/kube";
import { isImmutable } from "../binding/plan.js";

interface RulesReview {
  status: { resourceRules?: Partial<PolicyRule>[] | null; incomplete?: boolean };
}

const covers = (list: readonly string[] | undefined, wanted: string): boolean =>
  list !== undefined && (list.includes("*") || list.includes(wanted));

/** The kinds in which we may have left a projection, and the API versions that did not answer. */
export async function patchableKinds(
  client: Client,
  discovery: Discovery,
  namespace: string | undefined,
): Promise<{ resources: Resource[]; unavailable: string[] }> {
  const { status } = await client.request<RulesReview>(
    "POST",
    "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
    {
      body: { spec: { namespace: namespace ?? "default" } },
    },
  );
  // An authorizer other than RBAC cannot list its rules, so then each kind is asked about.
  const rules = status.incomplete
    ? [{ apiGroups: ["*"], resources: ["*"] }]
    : (status.resourceRules ?? []).filter(({ verbs }) => covers(verbs, "patch"));
  const { resources, unavailable } = await discovery.all((group) =>
    rules.some(({ apiGroups }) => covers(apiGroups, group)),
  );

  const mayPatch = ({ apiVersion, plural }: Resource): boolean =>
    rules.some(
      (rule) => covers(rule.apiGroups, splitApiVersion(apiVersion).group) && covers(rule.resources, plural),
    );
  const candidates = resources.filter(
    (resource) =>
      resource.namespaced &&
      ["list", "patch"].every((verb) => resource.verbs.includes(verb)) &&
      !isSecret(resource) &&
      !isImmutable(resource) &&
      resource.kind !== "Event" &&
      mayPatch(resource),
  );
  if (!status.incomplete) return { resources: candidates, unavailable };
  const allowed: Resource[] = [];
  for (const resource of candidates)
    if (await isPatchAllowed(client, resource, namespace)) allowed.push(resource);
  return { resources: allowed, unavailable };
}

export async function isPatchAllowed(
  client: Client,
  { apiVersion, plural }: Resource,
  namespace: string | undefined,
  name?: string,
): Promise<boolean> {
  const resourceAttributes = {
    namespace,
    name,
    verb: "patch",
    group: splitApiVersion(apiVersion).group,
    resource: plural,
  };
  const { status } = await client.request<{ status: { allowed: boolean } }>(
    "POST",
    "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
    { body: { spec: { resourceAttributes } } },
  );
  return status.allowed;
}
