// Hiding shorter values would garble ordinary words and numbers, and so give the value away.
const MIN_HIDDEN_LENGTH = 4;

function spellings(value: Buffer): string[] {
  const text = value.toString();
  const quoted = JSON.stringify(text).slice(1, -1);
  const lines = text.split("\n").map((line) => line.trim());
  return [text, quoted, encodeURIComponent(text), value.toString("base64"), ...lines];
}

/**
 * Hides values in a message that we did not write: a vendor's, or an admission webhook's. A value that is
 * also part of `publicText`, as a database's name often is, stays. Values derived in other ways are not found.
 */
export function redact(message: string, values: Iterable<Buffer>, publicText: string): string {
  const hidden = [...values]
    .filter((value) => value.length >= MIN_HIDDEN_LENGTH)
    .flatMap(spellings)
    .filter(
      (text) => text.length >= MIN_HIDDEN_LENGTH && message.includes(text) && !publicText.includes(text),
    )
    .sort((a, b) => b.length - a.length);
  return hidden.reduce((text, value) => text.replaceAll(value, "[hidden]"), message);
}

/** An error's class and the place that threw it. Its message may hold a value, and is left out. */
export function describeCrash(error: unknown): string {
  if (!(error instanceof Error)) return `a ${typeof error}`;
  const header = String(error);
  const frames = error.stack?.startsWith(header) ? error.stack.slice(header.length) : "";
  const place = /([\w.-]+\.[cm]?[jt]s:\d+):\d+\)?$/m.exec(frames)?.[1];
  return place ? `${error.constructor.name} at ${place}` : error.constructor.name;
}
