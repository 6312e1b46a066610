import { loadFunctions, templateData, TemplateError } from "@svcbind/go-template";

const CANARY = "c4n4ry";

await loadFunctions("fromYaml regexFind");

/** What the targets of both template languages render over. */
export const ENTRIES = {
  host: "db.example.com",
  port: "5432",
  empty: "",
  username: " é😀ß\u2028\n",
  password: `${CANARY} <&='"\\`,
  binary: Buffer.from([0xff, 0, 0xc3, 0x28, 0xe2, 0x82]),
  json: `{"${CANARY}":[1.5,null,"é"],"host":{"a":true}}`,
};
export const KEYS = Object.keys(ENTRIES);
export const DATA = templateData(Object.entries(ENTRIES));

/** Each function, with a number of arguments that it takes. */
export const ARITIES = [
  "not len html js urlquery uriescape empty fail b64enc b64dec sha256sum quote squote upper lower trim first last toJson fromJson toString int atoi fromJsonArray fromYaml toYaml toRawJson keys sortAlpha urlParse uriunescape pemCertificates pemPrivateKey",
  "and or eq ne lt le gt ge index slice print println default coalesce required trimPrefix trimSuffix contains hasPrefix hasSuffix indent nindent splitList join list dict hasKey get split trunc regexMatch regexFind pemBlocks",
  "ternary replace slice list set substr regexReplaceAll",
].flatMap((names, index) => names.split(" ").map((name): [string, number] => [name, index + 1]));

export function isCleanError(error: unknown): boolean {
  return error instanceof TemplateError && !error.message.includes(CANARY) && error.message.length < 2000;
}
