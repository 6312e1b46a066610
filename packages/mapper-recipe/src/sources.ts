import { fieldAt, guessPlural, isSecret, splitApiVersion, textAt } from "@svcbind/kube";
import type { FixedRead } from "@svcbind/mapper-sdk";

/** The kinds, other than Secrets, that these fields of a step's spec name. */
export function kindsNamedIn(spec: unknown, fields: readonly string[]): FixedRead[] {
  return fields
    .flatMap((field) => fieldAt(spec, field))
    .flatMap((ref) => {
      // A JSONPath's source is a Secret unless it says otherwise.
      const [apiVersion = "v1", kind = "Secret", resource] = ["apiVersion", "kind", "resource"].map((field) =>
        textAt(ref, field),
      );
      if (isSecret({ apiVersion, kind })) return [];
      return { apiGroup: splitApiVersion(apiVersion).group, resource: resource ?? guessPlural(kind) };
    });
}
