import { NotReady, type KubeObject } from "@svcbind/kube";
import { annotationOf, DIRECTORY_ANNOTATION } from "./provenance.js";

const ABSOLUTE_PATH = /^(\/[^/\0]+)+$/;
const LONGEST_PATH = 4096;

const isDirectory = (path: string): boolean => path.length <= LONGEST_PATH && ABSOLUTE_PATH.test(path);

/** Where an output Secret must be mounted, since its entries name files there. */
export function directoryOf(secret: KubeObject | undefined): string | undefined {
  const path = annotationOf(secret, DIRECTORY_ANNOTATION);
  return path !== undefined && isDirectory(path) ? path : undefined;
}

export function checkDirectory(path: string): string {
  if (isDirectory(path)) return path;
  throw new NotReady("InvalidSpec", {
    cause: `${JSON.stringify(path)} cannot be a binding's directory`,
    fix: "give an absolute path with no slash at its end, such as /bindings/orders",
  });
}

/** Whether a value holds the path that one of these same entries has when they are mounted at `directory`. */
export function namesOwnFile(entries: ReadonlyMap<string, Buffer>, directory: string): boolean {
  const prefixes = [`${directory}/`, encodeURIComponent(`${directory}/`)];
  return [...entries.values()].some((value) =>
    prefixes.some(
      (prefix) =>
        value.includes(prefix) &&
        value
          .toString("latin1")
          .split(Buffer.from(prefix).toString("latin1"))
          .slice(1)
          .some((rest) => entries.has(/^[-.\w]*/.exec(rest)?.[0] ?? "")),
    ),
  );
}
