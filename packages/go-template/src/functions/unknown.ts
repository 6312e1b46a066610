import { distance } from "fastest-levenshtein";
import { functions } from "./index.js";

/** Functions of Helm that are left out on purpose, and why. */
const LEFT_OUT: readonly (readonly [names: RegExp, advice: string])[] = [
  [
    /^(rand(Alpha|AlphaNum|Ascii|Numeric|Bytes|Int)|uuidv4|shuffle|derivePassword)$/,
    "it is left out, since a template must give the same result on every run; a Password resource makes a password once",
  ],
  [
    /^(bcrypt|htpasswd|encryptAES|gen(PrivateKey|(CA|SelfSignedCert|SignedCert)(WithKey)?))$/,
    "it is left out, since it uses randomness, and a template must give the same result on every run",
  ],
  [
    /^(now|ago|date|dateInZone|date_in_zone|dateModify|date_modify|htmlDate|htmlDateInZone|toDate|unixEpoch)$/,
    "it is left out, since templates have no clock or time zone",
  ],
  [/^(env|expandenv)$/, "it is left out, since templates cannot read the controller's environment"],
  [
    /^(lookup|getHostByName)$/,
    "it is left out, since templates read only the service's entries; a JSONPath reads other objects",
  ],
  [/^(include|tpl)$/, "it is left out, since a mapping is one template; in Go, use define and template"],
  [/^log$/, "it is left out, since it would write a Secret's value to the log"],
];

const LONGEST_NAME = 40;

/** Why a function is left out, or the nearest name. Undefined if it resembles none. */
export function adviceOnUnknown(name: string, otherNames: readonly string[] = []): string | undefined {
  const leftOut = LEFT_OUT.find(([names]) => names.test(name));
  if (leftOut) return leftOut[1];
  if (name.length > LONGEST_NAME) return undefined;

  // Helm's mustFromJson and the like fail on bad input, as the plain names do here.
  const wanted = name.replace(/^must(?=[A-Z])/, "").toLowerCase();
  const [nearest] = [...functions.keys(), ...otherNames]
    .map((known) => ({ known, edits: edits(wanted, known.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return nearest && nearest.edits <= Math.max(1, wanted.length / 3) && wanted.length > 2
    ? `did you mean ${nearest.known}?`
    : undefined;
}

/** Letters that are only in the wrong order count as one mistake. */
function edits(a: string, b: string): number {
  const sorted = (text: string): string => text.split("").sort().join("");
  return Math.min(distance(a, b), sorted(a) === sorted(b) ? 1 : Infinity);
}
