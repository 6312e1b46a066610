import type { KubeObject } from "@svcbind/kube";
import type { Rendered, RenderOptions as FullOptions } from "@svcbind/render";
import { Kinds, render as renderWith } from "@svcbind/render";
import { loadMappers } from "../mappers.js";

/** Without `kinds`, the core and the built-in mappers are used. */
export type RenderOptions = Partial<FullOptions>;

/** Where the controllers would bring a cluster that holds these objects, which must be valid. None is changed. */
export async function render(given: readonly KubeObject[], options: RenderOptions = {}): Promise<Rendered> {
  return renderWith(given, { ...options, kinds: options.kinds ?? new Kinds(await loadMappers()) });
}
