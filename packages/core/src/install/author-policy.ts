import { PREFIX } from "@svcbind/conventions";
import { type KubeObject } from "@svcbind/kube";
import {
  mayAccess,
  metadataOf,
  policyObjects,
  targetVariables,
  writesOf,
} from "@svcbind/conventions/install";
import type { Placement } from "@svcbind/conventions/install";
import { WORKLOAD_RESOURCE_ANNOTATION } from "../api/names.js";
import { BINDING_KINDS } from "../api/service-binding.js";

const annotation = (object: string, key: string): string => `${object}.metadata.?annotations[?${key}]`;

/** Refuses a binding whose author may not patch the workload. */
export function authorPolicy(placement: Placement): KubeObject[] {
  // Our annotations change what is written to the workload, as the spec does.
  const annotationChanged = `[object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key, key.startsWith('${PREFIX}/') && ${annotation("object", "key")} != ${annotation("oldObject", "key")}))`;
  const plural = `${annotation("object", `'${WORKLOAD_RESOURCE_ANNOTATION}'`)}.orValue('')`;
  return policyObjects(metadataOf(placement, "core", "-author"), {
    resourceRules: BINDING_KINDS.map(writesOf),
    when: {
      name: "intent-changed",
      expression: `oldObject == null || object.spec != oldObject.spec || ${annotationChanged}`,
    },
    variables: {
      workload:
        "dyn(object.spec)[request.resource.group == 'servicebinding.io' ? 'workload' : 'application']",
      // A selector has no name, so it needs the right on every workload of the kind.
      ...targetVariables(
        `dyn([{'apiVersion': string(variables.workload.apiVersion), 'kind': string(variables.workload.kind), 'name': string(variables.workload.?name.orValue('')), 'resource': string(${plural})}])`,
      ),
    },
    validations: [
      {
        expression: "(variables.workload.?name.orValue('') != '') != has(variables.workload.selector)",
        message: "set exactly one of name and selector for the workload",
        reason: "Invalid",
      },
      mayAccess(0, "patch", `state it in the annotation ${WORKLOAD_RESOURCE_ANNOTATION}`),
    ],
  });
}
