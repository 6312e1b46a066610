import { randomInt } from "node:crypto";
import { NotReady } from "@svcbind/mapper-sdk";

const DIGITS = "0123456789";
const ALPHANUMERIC = `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz${DIGITS}`;

export const CHARACTER_SETS = {
  Alphanumeric: ALPHANUMERIC,
  UrlSafe: `${ALPHANUMERIC}-._~`,
  Printable: `${ALPHANUMERIC}!"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`,
  Hex: `${DIGITS}abcdef`,
  Digits: DIGITS,
} as const;

export type CharacterSet = keyof typeof CHARACTER_SETS;

const FEWEST_CHARACTERS = 8;

/** Throws NotReady (`InvalidSpec`) if too few are left. */
export function alphabetOf(set: CharacterSet, excluded: string): string {
  const alphabet = CHARACTER_SETS[set].replaceAll(/./g, (character) =>
    excluded.includes(character) ? "" : character,
  );
  if (alphabet.length >= FEWEST_CHARACTERS) return alphabet;
  throw new NotReady("InvalidSpec", {
    cause: `spec.exclude leaves ${alphabet.length} characters, and a password needs at least ${FEWEST_CHARACTERS}`,
    fix: "exclude fewer",
  });
}

/** `randomInt` draws from the system's secure generator, and favours no character. */
export function generate(alphabet: string, length: number): string {
  return Array.from({ length }, () => alphabet.charAt(randomInt(alphabet.length))).join("");
}
