import { MAPPER_CATEGORY } from "@svcbind/conventions";
import type { DiscoveredResource, Discovery, TypeRef } from "@svcbind/kube";

const served = new WeakMap<Discovery, Promise<DiscoveredResource[]>>();

/** Every kind of the cluster. One Discovery is asked once. */
export function servedKinds(discovery: Discovery): Promise<DiscoveredResource[]> {
  const kinds = served.get(discovery) ?? discovery.all().then(({ resources }) => resources);
  served.set(discovery, kinds);
  return kinds;
}

/** The kinds of all mappers that are installed, vendors' too. */
export async function installedMapperKinds(discovery: Discovery): Promise<TypeRef[]> {
  return (await servedKinds(discovery)).filter(({ categories }) => categories.includes(MAPPER_CATEGORY));
}
