import { hash } from "node:crypto";

export function shortHash(text: string): string {
  return hash("sha256", text).slice(0, 12);
}

/** The name itself if it fits, else its start and a hash of the whole. */
export function shortenName(name: string, maxLength: number): string {
  if (name.length <= maxLength) return name;
  const hash = shortHash(name);
  return `${name.slice(0, maxLength - hash.length - 1).replace(/[.-]+$/, "")}-${hash}`;
}

/** The plural that Kubernetes would guess. Only discovery knows the real one. */
export function guessPlural(kind: string): string {
  const lower = kind.toLowerCase();
  if (/(s|x|z|ch|sh)$/.test(lower)) return `${lower}es`;
  return /[^aeiou]y$/.test(lower) ? `${lower.slice(0, -1)}ies` : `${lower}s`;
}
