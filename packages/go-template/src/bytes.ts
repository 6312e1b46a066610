import { type Budget, enforce } from "./limits.js";

/** A Go string: one character for each byte, so that invalid UTF-8 survives and indexes count bytes. */
export type Bytes = string;

export const REPLACEMENT_RUNE = 0xfffd;
/** What `runeAt` gives for a byte that starts no valid UTF-8 sequence. */
export const INVALID_RUNE = -1;

export function encode(text: string): Bytes {
  return Buffer.byteLength(text) === text.length ? text : Buffer.from(text).toString("latin1");
}

export function decode(bytes: Bytes): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function isRune(code: number): boolean {
  return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

export function encodeRune(code: number): Bytes {
  const rune = isRune(code) ? code : REPLACEMENT_RUNE;
  const size = runeSize(rune);
  if (size === 1) return String.fromCharCode(rune);
  let bytes = String.fromCharCode(((0xff00 >> size) & 0xff) | (rune >> (6 * (size - 1))));
  for (let shift = 6 * (size - 2); shift >= 0; shift -= 6) {
    bytes += String.fromCharCode(0x80 | ((rune >> shift) & 0x3f));
  }
  return bytes;
}

export function runeSize(rune: number): number {
  if (rune < 0x80) return 1;
  if (rune < 0x800) return 2;
  return rune < 0x10000 ? 3 : 4;
}

export function runeAt(bytes: Bytes, index: number): number {
  const lead = bytes.charCodeAt(index);
  if (lead < 0x80) return lead;
  const size = Math.clz32(~lead << 24);
  if (size < 2 || size > 4) return INVALID_RUNE;
  let rune = lead & (0x7f >> size);
  for (let i = 1; i < size; i++) {
    const next = bytes.charCodeAt(index + i);
    if ((next & 0xc0) !== 0x80) return INVALID_RUNE;
    rune = (rune << 6) | (next & 0x3f);
  }
  return isRune(rune) && runeSize(rune) === size ? rune : INVALID_RUNE;
}

/** Counts at most `most` runes, and says where they end. An invalid byte is one rune. */
export function countRunes(bytes: Bytes, most = Infinity): { count: number; end: number } {
  let count = 0;
  let end = 0;
  for (; end < bytes.length && count < most; count++) end += runeSize(runeAt(bytes, end));
  return { count, end };
}

export function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, "0");
}

/** Builds a string piece by piece, and stops as soon as it is too large or too costly. */
export class Builder {
  readonly #parts: Bytes[] = [];
  #length = 0;

  constructor(readonly budget: Budget) {}

  write(bytes: Bytes): void {
    if (bytes === "") return;
    this.#length += bytes.length;
    enforce("valueBytes", this.#length);
    this.budget.scan(bytes.length);
    this.#parts.push(bytes);
  }

  finish(): Bytes {
    return this.#parts.join("");
  }
}

export type Rewriter = (bytes: Bytes, budget: Budget) => Bytes;

/** Makes a function that replaces each rune for which `replace` has an answer. */
export function runeRewriter(replace: (rune: number, original: Bytes) => Bytes | undefined): Rewriter {
  const ascii = Array.from({ length: 0x80 }, (_, rune) => replace(rune, String.fromCharCode(rune)));
  return (bytes, budget) => {
    budget.scan(bytes.length);
    const out = new Builder(budget);
    let copied = 0;
    for (let index = 0; index < bytes.length;) {
      const rune = runeAt(bytes, index);
      const end = index + runeSize(rune);
      const isAscii = rune >= 0 && rune < 0x80;
      if (!isAscii) budget.spend(2 * (end - index));
      const replacement = isAscii ? ascii[rune] : replace(rune, bytes.slice(index, end));
      if (replacement !== undefined) {
        out.write(bytes.slice(copied, index));
        out.write(replacement);
        copied = end;
      }
      index = end;
    }
    out.write(bytes.slice(copied));
    return out.finish();
  };
}

/** Go replaces each invalid byte, where a UTF-8 decoder replaces a run of them. */
export const repairUtf8 = runeRewriter((rune) => (rune === INVALID_RUNE ? encodeRune(rune) : undefined));
