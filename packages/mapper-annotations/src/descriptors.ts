import { fieldAt, textAt } from "@svcbind/mapper-sdk/internal";
import { PREFIX, type Declaration } from "./declarations.js";
import { checkCount } from "./limits.js";
import { extractionOf, quote } from "./rule.js";

const OBJECT_TYPES = new Map([
  ["urn:alm:descriptor:io.kubernetes:Secret", "Secret"],
  ["urn:alm:descriptor:io.kubernetes:ConfigMap", "ConfigMap"],
]);

/** Of two descriptors with one name, the later wins. */
export const DESCRIPTOR_LISTS = [
  { field: "statusDescriptors", root: "status" },
  { field: "specDescriptors", root: "spec" },
] as const;

export interface Descriptor {
  path: string;
  "x-descriptors": string[];
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = fieldAt(value, ...path);
  return Array.isArray(found) ? found : [];
}

function isBindingText(text: string): boolean {
  return text === PREFIX || text.startsWith(`${PREFIX}:`);
}

/** The descriptors that concern binding, in one list of a ClusterServiceVersion's owned CRD. */
export function bindingDescriptors(owned: unknown, field: string): Descriptor[] {
  return listAt(owned, field)
    .map((descriptor) => ({
      path: textAt(descriptor, "path") ?? "",
      "x-descriptors": listAt(descriptor, "x-descriptors").filter((text) => typeof text === "string"),
    }))
    .filter((descriptor) => descriptor["x-descriptors"].some(isBindingText));
}

/** Reads `service.binding[:name][:option=value]…`. Commas separate options too. */
function declare(root: string, { path, "x-descriptors": texts }: Descriptor, place: string): Declaration[] {
  const objectType = texts.map((text) => OBJECT_TYPES.get(text)).find(Boolean);
  return texts.filter(isBindingText).map((text) => {
    const [, ...options] = text.split(/[:,]/).filter((part) => part !== "");
    const name = (options[0]?.includes("=") ? undefined : options.shift()) ?? path;
    const hasOwnType = options.some((option) => option.startsWith("objectType="));
    if (objectType && !hasOwnType) options.push(`objectType=${objectType}`);
    return {
      key: `${PREFIX}/${name}`,
      label: `descriptor ${quote(text)} for ${quote(`${root}.${path}`)} ${place}`,
      parse: () => extractionOf(name, [`path={.${root}.${path}}`, ...options]),
    };
  });
}

export function declaredByDescriptors(owned: unknown, place: string): Declaration[] {
  const descriptors = DESCRIPTOR_LISTS.flatMap(({ field, root }) =>
    bindingDescriptors(owned, field).map((descriptor) => ({ root, descriptor })),
  );
  checkCount(
    descriptors.flatMap(({ descriptor }) => descriptor["x-descriptors"].filter(isBindingText)).length,
  );
  return descriptors.flatMap(({ root, descriptor }) => declare(root, descriptor, place));
}
