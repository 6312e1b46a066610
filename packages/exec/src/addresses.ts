import { InvalidFacts, parseUrl, readFacts, type Endpoint, type Facts } from "@svcbind/service-model";
import type { BindingEntries } from "./bindings.js";

const HOST_ENTRY = /host(?:name)?$/i;

function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InvalidFacts) return undefined;
    throw error;
  }
}

export const factsOf = (entries: BindingEntries): Facts | undefined =>
  unlessInvalid(() => readFacts(entries));

/** The addresses in a binding: those of its facts, of any URL, and of entries such as PGHOST with PGPORT. */
export function addressesIn(entries: BindingEntries): Endpoint[] {
  const found = [...(factsOf(entries)?.endpoints ?? [])];
  const textOf = (name: string): string => entries.get(name)?.toString().trim() ?? "";
  for (const name of entries.keys()) {
    const text = textOf(name);
    const url = unlessInvalid(() => parseUrl(text, name));
    if (url) found.push(...(factsOf(new Map([["uri", Buffer.from(text)]])) ?? url).endpoints);
    else if (HOST_ENTRY.test(name) && /^[\w.-]+$/.test(text)) {
      const wanted = name.replace(HOST_ENTRY, "port").toLowerCase();
      const port = [...entries.keys()].find((each) => each.toLowerCase() === wanted);
      found.push({ host: text, port: Number(port && textOf(port)) || undefined });
    }
  }
  const known = found.filter(
    ({ host, port }) => port !== undefined || !found.some((other) => other.host === host && other.port),
  );
  return [...new Map(known.map((each) => [`${each.host} ${each.port}`, each])).values()];
}
