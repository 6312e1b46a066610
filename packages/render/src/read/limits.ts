export const LIMITS = {
  fileMebibytes: 16,
  /** Maps and lists inside one another. */
  depth: 200,
  /** Keys and values that one document spells out. Its syntax tree takes about a kilobyte for each. */
  documentValues: 500_000,
  /** The same, with punctuation, blanks and line breaks. */
  documentTokens: 4_000_000,
  /** What the aliases of one file stand for, all together. */
  aliasedValues: 100_000,
  aliasedMebibytes: 16,
} as const;

export const MEBIBYTE = 1024 * 1024;

export const TOO_DEEP = `is nested past the limit of ${LIMITS.depth} levels`;
