import { MAPPING_API_VERSION } from "@svcbind/conventions";
import { fieldAt, openApiSchema, type KubeObject, type Resource } from "@svcbind/kube";
import {
  mayAccess,
  metadataOf,
  policyObjects,
  targetVariables,
  writesOf,
} from "@svcbind/conventions/install";
import type { Placement, Validation } from "@svcbind/conventions/install";
import { outputName } from "../runtime/output/provenance.js";
import { referenceFieldsOf } from "../runtime/run/declared-reads.js";
import type { FixedRead, Mapper } from "../contract/mapper.js";

// One policy may cost 10,000,000, and each question to the authorizer costs 350,000.
const MAX_CHECKS = 26;

// Any mapper may follow this one in a chain, and a guess gets its plural wrong.
const ANNOTATIONS_KIND: Resource = {
  apiVersion: MAPPING_API_VERSION,
  kind: "BindingAnnotations",
  plural: "bindingannotations",
  namespaced: true,
};

interface Reference {
  /** CEL for a list of what the field names. */
  list: string;
  maxItems: number;
}

function referenceIn({ definition }: Mapper, field: string): Reference {
  const where = `${definition.kind}: spec.${field}`;
  const schema = fieldAt(openApiSchema(definition), "properties", "spec", "properties", field);
  const items = fieldAt(schema, "items");
  const required = fieldAt(items ?? schema, "required");
  if (!Array.isArray(required) || !required.includes("apiVersion") || !required.includes("kind")) {
    throw new TypeError(
      `${where} is a reference, so it must be an object with typeFields, or a list of them`,
    );
  }
  const maxItems = items ? fieldAt(schema, "maxItems") : 1;
  if (typeof maxItems !== "number") {
    throw new TypeError(`${where} is a list of references, so it needs a bound; add .max(n)`);
  }
  // As a key, since a field's name may be a reserved word in CEL.
  const value = `dyn(object.spec)['${field}']`;
  return { list: `('${field}' in dyn(object.spec) ? ${items ? value : `[${value}]`} : [])`, maxItems };
}

function mayGetAll({ apiGroup, resource }: FixedRead): string {
  return `authorizer.group('${apiGroup}').resource('${resource}').namespace(request.namespace).check('get').allowed()`;
}

function fixedReadChecks({ role, alsoReads, definition }: Mapper, hasReferences: boolean): Validation[] {
  const checks = alsoReads
    .filter((read) => !read.clusterScoped && !read.skipAuthorCheck)
    .map((read) => ({
      expression: mayGetAll(read),
      message: `you need the right to get ${read.resource} (all of them) in this namespace, since a ${definition.kind} can read any`,
    }));
  const anySecret = mayGetAll({ apiGroup: "", resource: "secrets" });
  if (role === "forwarder" || !hasReferences || checks.some(({ expression }) => expression === anySecret))
    return checks;
  return [
    ...checks,
    {
      expression: `variables.refs.all(r, r.apiVersion == 'v1' && r.kind in ['Secret', 'ConfigMap']) || ${anySecret}`,
      message:
        "you need the right to get secrets (all of them) in this namespace, since a service's status can name any",
    },
  ];
}

function guardedEditChecks(mapper: Mapper): Validation[] {
  const suffix = outputName({ kind: mapper.definition.kind, name: "" });
  const output = `authorizer.group('').resource('secrets').namespace(request.namespace).name(object.metadata.name + '${suffix}')`;
  return ((mapper.role === "generator" && mapper.guardedEdits) || []).map(({ when, verb, why }) => ({
    expression: `!(${when}) || ${output}.check('${verb}').allowed()`,
    message: `you need the right to ${verb} the Secret NAME${suffix}, since ${why}`,
  }));
}

/** Refuses a mapper resource that would read or destroy what its author may not. */
export function authorPolicy(mapper: Mapper, placement: Placement): KubeObject[] {
  const { definition } = mapper;
  const references = referenceFieldsOf(mapper).map((field) => referenceIn(mapper, field));
  const count = references.reduce((sum, { maxItems }) => sum + maxItems, 0);
  const fixed = [...fixedReadChecks(mapper, references.length > 0), ...guardedEditChecks(mapper)];
  if (count + fixed.length > MAX_CHECKS) {
    const room = `its admission policy has room for ${MAX_CHECKS - fixed.length}`;
    throw new TypeError(`${definition.kind} can name ${count} objects, and ${room}; lower a list's .max(n)`);
  }

  const metadata = metadataOf(placement, mapper.name, "-author");
  const scope = {
    resourceRules: [writesOf(definition)],
    // Changes of labels, finalizers and owners ask for nothing new, and the garbage collector makes them.
    when: { name: "spec-changed", expression: "oldObject == null || object.spec != oldObject.spec" },
  };
  if (references.length === 0)
    return fixed.length > 0 ? policyObjects(metadata, { ...scope, variables: {}, validations: fixed }) : [];

  const named = references.map(({ list }) => list).join(" + ");
  // A forwarder chooses among all objects of the kind, whatever name its spec may hold.
  const [verb, refs] =
    mapper.role !== "forwarder"
      ? ["get", named]
      : [
          "list",
          `${named}.map(r, dyn({'apiVersion': r.apiVersion, 'kind': r.kind, 'resource': r.?resource.orValue('')}))`,
        ];
  return policyObjects(metadata, {
    ...scope,
    variables: targetVariables(`dyn(${refs})`, [ANNOTATIONS_KIND, definition]),
    validations: [
      {
        expression: `size(variables.targets) <= ${count}`,
        message: `this policy checks at most ${count} objects; install the one that came with the CRD`,
      },
      ...Array.from({ length: count }, (_, index) => mayAccess(index, verb, "state it in resource")),
      ...fixed,
    ],
  });
}
