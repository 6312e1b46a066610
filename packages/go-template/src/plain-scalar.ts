export type ScalarValue = string | number | bigint | boolean | null;

const spellings = (value: ScalarValue, words: string): [string, ScalarValue][] =>
  words.split(" ").map((word) => [word, value]);

const WORDS = new Map([
  ...spellings(true, "y Y yes Yes YES on On ON true True TRUE"),
  ...spellings(false, "n N no No NO off Off OFF false False FALSE"),
  ...spellings(null, " ~ null Null NULL"),
  ...spellings(Number.NaN, ".nan .NaN .NAN"),
  ...spellings(Infinity, ".inf .Inf .INF +.inf +.Inf +.INF"),
  ...spellings(-Infinity, "-.inf -.Inf -.INF"),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

function integer(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (!digits || digits.length > 128) return undefined;
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const value = sign === "-" ? -magnitude : magnitude;
  return value >= -(2n ** 63n) && value < 2n ** (sign ? 63n : 64n) ? value : undefined;
}

/** What unquoted text means to Helm and kubectl, whose YAML is 1.1 without dates and base 60. Integers are bigints. */
export function resolvePlain(text: string): ScalarValue {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  // After a leading dot, an underscore must stand between digits.
  if (!/^[-+.\d]/.test(text) || (text.startsWith(".") && /\D_|_\D|_$/.test(text))) return text;
  const bare = text.replaceAll("_", "");
  const float = FLOAT.test(bare) ? Number(bare) : Number.NaN;
  return integer(bare) ?? (Number.isFinite(float) ? float : text);
}
