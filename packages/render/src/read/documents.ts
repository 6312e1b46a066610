import { InputError } from "../diagnostics.js";

/** One document of a file. */
export interface Passage {
  file: string;
  text: string;
  firstLine: number;
  isJson: boolean;
}

/** The line on which the text ends. */
export function lineCount(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Where the JSON object that begins at `start` ends, if it is one. */
function endOfJson(text: string, start: number): number | undefined {
  const marks = /\\.|["{}]/g;
  marks.lastIndex = start;
  let depth = 0;
  let isInString = false;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[0] === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (mark[0] === "{") depth++;
    else if (mark[0] === "}" && --depth === 0) break;
  }
  try {
    JSON.parse(text.slice(start, marks.lastIndex));
    return marks.lastIndex;
  } catch {
    return undefined;
  }
}

/** Splits a file as kubectl does: JSON objects that follow one another, then YAML at each `---` line. */
export function* splitDocuments(file: string, saved: string): Generator<Passage> {
  const text = saved.replace(/\r\n?/g, "\n");
  let start = 0;
  let line = 1;
  const take = (end: number, isJson: boolean): Passage => {
    const passage = { file, text: text.slice(start, end), firstLine: line, isJson };
    line += lineCount(passage.text) - 1;
    start = end;
    return passage;
  };

  while (/^\s*\{/.test(text.slice(start))) {
    const end = endOfJson(text, start);
    if (end === undefined) break;
    yield take(end, true);
  }

  const offset = start;
  // YAML lets each document begin with a byte-order mark.
  for (const separator of text.slice(offset).matchAll(/(?<![^\n])\uFEFF?---([^\n]*)/g)) {
    yield take(offset + separator.index, false);
    if (!/^\s*(#|$)/.test(separator[1] ?? "")) {
      const fix = "indent it if it belongs to a value, or move the rest to the next line";
      throw new InputError({ file, line }, `a line that begins with --- can hold only a comment; ${fix}`);
    }
    start += separator[0].length;
  }
  const last = take(text.length, false);
  // kubectl ends the last line, which shows in a block scalar.
  yield last.text.endsWith("\n") ? last : { ...last, text: `${last.text}\n` };
}
