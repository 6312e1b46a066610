import type { KubeObject } from "@svcbind/kube";
import { metadataOf, policyObjects, type Placement } from "@svcbind/conventions/install";
import { REQUIRES_ANNOTATION } from "../api/names.js";

const JOB_HINT =
  "; a Job that was created unbound stays so: delete it and create it again, or bind its Pods by label";

/**
 * Refuses a Pod until it mounts every binding that its annotation names. Validation runs after the webhook,
 * and the Pod's owner tries again by itself, so a first install starts no unbound Pod.
 */
export function requiresPolicy(placement: Placement): KubeObject[] {
  return policyObjects(metadataOf(placement, "core", "-requires"), {
    resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
    when: {
      name: "requires-bindings",
      expression: `'${REQUIRES_ANNOTATION}' in object.metadata.?annotations.orValue({})`,
    },
    variables: {
      // A mount with a subPath is one fixed file, which may be named like another binding's directory.
      directories: `(object.spec.containers + object.spec.?initContainers.orValue([])).map(c, c.?volumeMounts.orValue([]).filter(m, m.name.startsWith('svcbind-') && m.?subPath.orValue('') == '').map(m, m.mountPath))`,
      missing: `object.metadata.annotations['${REQUIRES_ANNOTATION}'].split(',').map(name, name.trim()).filter(name, name != '' && !variables.directories.exists(paths, paths.exists(path, path.endsWith('/' + name))))`,
      hint: `object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'Job') ? '${JOB_HINT}' : ''`,
    },
    validations: [
      {
        expression: "size(variables.missing) == 0",
        // The API server drops a message that holds a line break.
        messageExpression: `'the Pod waits for these bindings, which its annotation ${REQUIRES_ANNOTATION} lists: ' + variables.missing.join(', ').replace('\\n', ' ') + variables.hint`,
        message: `the Pod waits for the bindings that its annotation ${REQUIRES_ANNOTATION} lists`,
      },
    ],
  });
}
