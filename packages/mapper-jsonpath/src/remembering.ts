import { LRUCache } from "lru-cache";

const MOST_CHARACTERS = 64 * 1024;

/** Keeps the results of a pure function of a path, since all Recipes of one recipe have the same paths. */
export function remembering<Result extends object | string>(
  compute: (text: string) => Result,
): (text: string) => Result {
  const results = new LRUCache<string, Result>({
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 1,
  });
  return (text) => {
    let result = results.get(text);
    if (result === undefined) results.set(text, (result = compute(text)));
    return result;
  };
}
