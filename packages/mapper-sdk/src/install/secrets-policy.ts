import type { KubeObject } from "@svcbind/kube";
import { metadataOf, policyObjects, type Placement } from "@svcbind/conventions/install";
import { CANDIDATE_SUFFIX } from "../runtime/gate/candidate.js";
import { KEPT_ANNOTATION, MAPPER_ANNOTATION } from "../runtime/output/provenance.js";

/** CEL for a list of the Secret's controlling owner, if it has one, as `Kind.group/name`. */
const controllerOf = (secret: string): string =>
  `${secret}.metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false)).map(o, o.kind + '.' + o.apiVersion.split('/')[0] + '/' + o.name)`;

const markOf = (secret: string): string =>
  `${secret}.metadata.?annotations[?'${MAPPER_ANNOTATION}'].orValue('')`;

const isOurs = (identity: string): string => `${identity}.split('/')[0] in variables.kinds`;

/** Confines the account of `controller` to the output Secrets of `kinds`, each given as `Kind.group`. */
export function secretsPolicy(
  placement: Placement,
  controller: string,
  kinds: readonly string[],
): KubeObject[] {
  const account = metadataOf(placement, controller).name;
  return policyObjects(metadataOf(placement, controller, "-secrets"), {
    resourceRules: [
      {
        apiGroups: [""],
        apiVersions: ["v1"],
        operations: ["CREATE", "UPDATE", "DELETE"],
        resources: ["secrets"],
      },
    ],
    // In any namespace: Kustomize moves the account and not this text, and a policy that misses it allows all.
    when: {
      name: "is-the-mapper",
      expression: `request.userInfo.username.startsWith('system:serviceaccount:') && request.userInfo.username.endsWith(':${account}')`,
    },
    variables: {
      kinds: `[${kinds.map((kind) => `'${kind}'`).join(", ")}]`,
      oldOwner: controllerOf("oldObject"),
      mark: markOf("object"),
      // A Secret that outlives its mapper has no owner, and says so in an annotation.
      owner: `'${KEPT_ANNOTATION}' in object.metadata.?annotations.orValue({}) ? [] : [variables.mark]`,
      fullName: "variables.mark.split('/')[1] + '-' + variables.mark.split('.')[0].lowerAscii()",
    },
    validations: [
      {
        // A restore from backup drops owner references, and leaves the annotation to reclaim the Secret by.
        expression: `oldObject == null || ${isOurs(`(size(variables.oldOwner) > 0 ? variables.oldOwner[0] : ${markOf("oldObject")})`)}`,
        message: "a mapper may change or delete only its own output Secrets",
      },
      {
        expression: `object == null || ${isOurs("variables.mark")} && ${controllerOf("object")} == variables.owner && (object.metadata.name in [variables.fullName, variables.fullName + '${CANDIDATE_SUFFIX}'] || size(variables.fullName) > ${253 - CANDIDATE_SUFFIX.length} && object.metadata.name.matches('-[0-9a-f]{12}$') && object.metadata.name.startsWith(variables.fullName.substring(0, 64)))`,
        message:
          "a mapper may write only its own output Secrets, named after the resources that control them",
      },
      {
        // The control plane would fill a service-account-token Secret with a token.
        expression:
          "object == null || object.type == 'Opaque' || object.type.startsWith('servicebinding.io/')",
        message: "a mapper may write only Secrets of type Opaque or servicebinding.io/*",
      },
    ],
  });
}
