import { ENV_FROM_ANNOTATION, FILES_ANNOTATION, type ResolvedBinding, isProblem } from "@svcbind/core";
import { didYouMean } from "@svcbind/conventions";
import { textAt, type KubeObject } from "@svcbind/kube";
import type { Fault } from "../report.js";

/** The entries that a binding's own spec adds or overrides. */
export function overridesOf(binding: KubeObject): string[] {
  return ["type", "provider"].filter((field) => textAt(binding, "spec", field));
}

/** What the core cannot know, since it never reads the Secret. `offered` are the names of the Secret's entries. */
export function checkEntries({ binding, request }: ResolvedBinding, offered: readonly string[]): Fault[] {
  const all = [...offered, ...overridesOf(binding)];
  const { env = [], files = [] } = isProblem(request) ? {} : request.projection;
  const lacking = (reason: string, reader: string, key: string, place: string): Fault[] =>
    all.includes(key)
      ? []
      : [
          {
            reason,
            cause: `${reader} reads the entry "${key}", which the Secret lacks, so Pods cannot start`,
            fix: `correct ${place}, or map that entry${didYouMean(key, all)}`,
          },
        ];
  const findings = [
    ...env.flatMap(({ name, key }) => lacking("EnvKeyMissing", `the variable ${name}`, key, "spec.env")),
    ...files.flatMap(({ entry, path }) =>
      lacking("FileEntryMissing", `the file ${path}`, entry, `the annotation ${FILES_ANNOTATION}`),
    ),
  ];
  if (all.includes("type") || !readsDirectory(binding)) return findings;
  const cause = "the binding has no type entry, so applications ignore it or fail to start";
  return [
    ...findings,
    { reason: "TypeMissing", cause, fix: "set spec.type, or put a TypeProvider in the chain" },
  ];
}

/** An application that takes variables or fixed files knows nothing of bindings, and so needs no type. */
function readsDirectory({ metadata: { annotations = {} } }: KubeObject): boolean {
  return !(ENV_FROM_ANNOTATION in annotations || FILES_ANNOTATION in annotations);
}
