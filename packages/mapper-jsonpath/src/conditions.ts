/** One test in a condition. `offset` is where its text starts, for the position of an error. */
export type Clause = { text: string; offset: number; isNegated: boolean } & (
  { kind: "truth" | "comparison" } | { kind: "like"; pattern: string }
);

const TOKEN = /\\.|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\s(?:\|\||&&)\s|[[\]!<>=]/gs;
const LIKE = /\slike "([^"]*)"\s*$/;

/** The tokens that stand outside all brackets. */
function outerTokens(text: string): RegExpExecArray[] {
  let depth = 0;
  return [...text.matchAll(TOKEN)].filter(([token]) => {
    if (token === "[") depth++;
    else if (token === "]") depth--;
    return depth === 0;
  });
}

function clauseOf(whole: string, start: number, end?: number): Clause {
  const part = whole.slice(start, end);
  const [lead, negation] = /^\s*(!?)/.exec(part)!;
  const text = part.slice(lead.length).trimEnd();
  const common = { offset: start + lead.length, isNegated: negation === "!" };
  const like = LIKE.exec(text);
  if (like) return { ...common, kind: "like", text: text.slice(0, like.index), pattern: like[1]! };
  const compares = outerTokens(text).some(([token]) => "!<>=".includes(token));
  return { ...common, kind: compares ? "comparison" : "truth", text };
}

/** A condition holds if all clauses of any one of these lists do. */
export function parseCondition(text: string): Clause[][] {
  const alternatives: Clause[][] = [[]];
  let start = 0;
  for (const { 0: token, index } of outerTokens(text)) {
    const operator = token.trim();
    if (operator !== "&&" && operator !== "||") continue;
    alternatives.at(-1)!.push(clauseOf(text, start, index));
    if (operator === "||") alternatives.push([]);
    start = index + token.length;
  }
  alternatives.at(-1)!.push(clauseOf(text, start));
  return alternatives;
}

/** `*` stands for any text, and `?` for one character. It takes at most the product of the two lengths. */
export function isLike(text: string, pattern: string): boolean {
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < text.length) {
    if (pattern[next] === "*") [star, resume] = [next++, at];
    else if (pattern[next] === "?" || pattern[next] === text[at]) [at, next] = [at + 1, next + 1];
    else if (star < 0) return false;
    else [next, at] = [star + 1, ++resume];
  }
  return /^\**$/.test(pattern.slice(next));
}
