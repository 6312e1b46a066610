import { toCrd } from "@svcbind/conventions";
import { DEFAULT_PODS, grantObjects, podObjects } from "@svcbind/conventions/install";
import type { Declaration, Grant, Placement } from "@svcbind/conventions/install";
import { secretsPolicy } from "@svcbind/mapper-sdk/internal/install";
import { stringify } from "yaml";
import type { Controllers } from "./controllers.js";

/** The chart replaces these words in `svcbind.load`. */
const TOKENS: Placement = { prefix: "__PREFIX__", namespace: "__NAMESPACE__", leaseSuffix: "__SHARD__" };

/** The chart binds the roles itself, since its values choose the account and the namespaces. */
function part(declaration: Declaration): object {
  const { name, kinds, grants, objects, authorPolicy, ...optional } = declaration.installation(TOKENS);
  const { policies = [], secretKinds = [], options = [], pods = DEFAULT_PODS } = optional;
  const withRole = (grant: Grant): object => ({
    scope: grant.scope,
    role: grantObjects(TOKENS, name, grant)[0],
  });
  return {
    pods,
    secretKinds,
    authorPolicy,
    policies,
    objects,
    grants: grants.map(withRole),
    options: options.map((option) => ({ ...option, grant: option.grant && withRole(option.grant) })),
    crds: kinds.map(toCrd),
  };
}

/** The files of charts/svcbind/generated, by name. */
export function chartParts({ standalone, mappers }: Controllers): Map<string, string> {
  const parts: [string, object][] = [
    ["pods", { objects: podObjects(TOKENS, "__ACCOUNT__", { image: "", args: [] }) }],
    ["secrets-policy", { objects: secretsPolicy(TOKENS, "__ACCOUNT__", ["__KINDS__"]) }],
    ...[...standalone].map(([name, each]): [string, object] => [`standalone/${name}`, part(each)]),
    ...[...mappers].map(([name, each]): [string, object] => [`mappers/${name}`, part(each)]),
  ];
  // Quoted, so that a namespace such as 123 stays text.
  const options = { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", version: "1.1" } as const;
  return new Map(
    parts.map(([name, content]) => [
      `${name}.yaml`,
      stringify(content, {
        ...options,
        aliasDuplicateObjects: false,
        lineWidth: 0,
        doubleQuotedAsJSON: true,
      }),
    ]),
  );
}
