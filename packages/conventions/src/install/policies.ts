import {
  guessPlural,
  groupKind,
  splitApiVersion,
  type Resource,
  type KubeObject,
  type ObjectMeta,
  type TypeRef,
} from "@svcbind/kube";

export interface Validation {
  expression: string;
  message?: string;
  messageExpression?: string;
  /** Default: Forbidden. */
  reason?: "Invalid";
}

export interface Policy {
  resourceRules: readonly object[];
  /** A request that fails this is not looked at, so a fault in the rest cannot refuse it. */
  when: { name: string; expression: string };
  variables: Record<string, string>;
  validations: readonly Validation[];
  /**
   * The policy is evaluated once for each object of this kind, as `params`. The API server may take half a minute
   * to learn of a new CRD, so such a policy admits what it cannot evaluate.
   */
  forEach?: TypeRef;
}

/** By `Kind.group`, the well-known plurals that `guessPlural` gets wrong. */
const IRREGULAR_PLURALS = {
  Endpoints: "endpoints",
  "PodMetrics.metrics.k8s.io": "pods",
  "MongoDBCommunity.mongodbcommunity.mongodb.com": "mongodbcommunity",
  "Redis.redis.redis.opstreelabs.in": "redis",
  "ServiceBinding.service.binding": "legacyservicebindings",
};

/** A ValidatingAdmissionPolicy, and the binding that enforces it. */
export function policyObjects(metadata: ObjectMeta, policy: Policy): KubeObject[] {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const spec = {
    failurePolicy: policy.forEach ? "Ignore" : "Fail",
    ...(policy.forEach && { paramKind: policy.forEach }),
    // These are the server's defaults. The field is atomic, so without them it differs on every apply.
    matchConstraints: {
      matchPolicy: "Equivalent",
      namespaceSelector: {},
      objectSelector: {},
      resourceRules: policy.resourceRules.map((rule) => ({ ...rule, scope: "Namespaced" })),
    },
    matchConditions: [policy.when],
    variables: Object.entries(policy.variables).map(([name, expression]) => ({ name, expression })),
    validations: policy.validations.map((validation) => ({ reason: "Forbidden", ...validation })),
  };
  return [
    { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: {
        policyName: metadata.name,
        validationActions: ["Deny"],
        ...(policy.forEach && { paramRef: { selector: {}, parameterNotFoundAction: "Allow" } }),
      },
    },
  ];
}

/** Matches the writing of a kind, and neither its status nor its deletion. */
export function writesOf({ apiVersion, plural }: Resource): object {
  const apiGroups = [splitApiVersion(apiVersion).group];
  return { apiGroups, apiVersions: ["*"], operations: ["CREATE", "UPDATE"], resources: [plural] };
}

/**
 * CEL variables that turn `refs`, a list of `{apiVersion, kind, resource?, name?}`, into `targets`, a list of
 * `{group, resource, name}` for the authorizer. CEL has no discovery, so a plural that is not stated is guessed.
 */
export function targetVariables(refs: string, known: readonly Resource[] = []): Record<string, string> {
  const irregular = known.filter(({ kind, plural }) => guessPlural(kind) !== plural);
  const plurals = {
    ...IRREGULAR_PLURALS,
    ...Object.fromEntries(irregular.map((each) => [groupKind(each), each.plural])),
  };
  return {
    plurals: `{${Object.entries(plurals)
      .map(([kind, plural]) => `'${kind}': '${plural}'`)
      .join(", ")}}`,
    refs,
    // A name that could be a template might stand for any object, and so does the empty name.
    targets: `variables.refs.map(r, {
  'group': r.apiVersion.contains('/') ? r.apiVersion.split('/')[0] : '',
  'kind': string(r.kind),
  'lower': r.kind.lowerAscii(),
  'stated': string(r.?resource.orValue('')),
  'name': r.?name.orValue('').matches('^[-.:_a-zA-Z0-9]+$') ? string(r.name) : ''
}).map(r, {
  'group': r.group,
  'name': r.name,
  'resource': r.stated != '' ? r.stated : variables.plurals[?(r.group == '' ? r.kind : r.kind + '.' + r.group)].orValue(
    r.lower.matches('(s|x|z|ch|sh)$') ? r.lower + 'es' :
    r.lower.matches('[^aeiou]y$') ? r.lower.substring(0, size(r.lower) - 1) + 'ies' : r.lower + 's')
})`,
  };
}

/** Requires that the author may do `verb` to one of `targets`, if there are that many. */
export function mayAccess(index: number, verb: string, pluralHint: string): Validation {
  const target = `variables.targets[${index}]`;
  const resource = `${target}.resource + (${target}.group == '' ? '' : '.' + ${target}.group)`;
  const which = `(${target}.name == '' ? ' (all of them)' : ' named ' + ${target}.name)`;
  return {
    expression: `size(variables.targets) <= ${index} || authorizer.group(${target}.group).resource(${target}.resource).namespace(request.namespace).name(${target}.name).check('${verb}').allowed()`,
    messageExpression: `'you need the right to ${verb} ' + ${resource} + ${which} + ' in this namespace; ask for it or, if that plural is wrong, ${pluralHint}'`,
  };
}
