import type { KubeObject } from "@svcbind/kube";
import { Kinds, render as renderWith } from "@svcbind/render";
import { loadMappers } from "../../packages/cli/src/mappers.js";

/** What `svcbind render` makes of these objects with the built-in mappers, in this process. */
export async function render(given: readonly KubeObject[], options: { namespace?: string } = {}) {
  return renderWith(given, { ...options, kinds: new Kinds(await loadMappers()) });
}
