import { type Bytes, decode } from "./bytes.js";
import { excerpt, Fault } from "./errors.js";
import type { DocumentPath } from "./values.js";

/**
 * The fault of reading `key` from a map of a parsed document. The document is a Secret's value, so a key on the
 * way that the template does not spell out, such as one that a loop reached, is shown as `*`.
 */
export function missingFromDocument(holder: DocumentPath, key: Bytes, source: string): Fault {
  const words = new Set(source.match(/[\p{L}\p{N}_-]+/gu));
  let path = `.${decode(key)}`;
  let link = holder;
  for (; typeof link !== "string"; link = link.parent) {
    if (typeof link.key === "number") {
      path = `[${link.key}]${path}`;
    } else {
      const name = decode(link.key);
      path = `.${words.has(name) || source.includes(`"${name}"`) ? name : "*"}${path}`;
    }
  }
  const missing = `no key ${excerpt(decode(key))}: the parsed ${link} has nothing at ${excerpt(path, 200)}`;
  return new Fault(missing, "if it is optional, read it with get and give it a default");
}
