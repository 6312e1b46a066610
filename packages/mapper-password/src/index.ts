import { defineGenerator, NotReady, z } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, outputName } from "@svcbind/mapper-sdk/internal";
import { alphabetOf, CHARACTER_SETS, generate, type CharacterSet } from "./characters.js";
import { Rotations } from "./rotations.js";

const KIND = "Password";
const ENTRY = "password";

/** What `svcbind render` shows, since only the cluster makes the real one. */
export const PLACEHOLDER = "PLACEHOLDER-generated-in-the-cluster";

export default defineGenerator({
  apiVersion: MAPPING_API_VERSION,
  kind: KIND,
  description: "Password generates a password once, and keeps it until spec.rotation is new.",
  spec: z.object({
    length: z.int().min(8).max(1024).default(32).describe("How many characters the next password has."),
    characters: z
      .enum(Object.keys(CHARACTER_SETS) as [CharacterSet, ...CharacterSet[]])
      .default("Alphanumeric")
      .describe("What the next password is made of. Only Printable needs escaping in a URL."),
    exclude: z.string().max(128).optional().describe("Characters that the next password must not have."),
    rotation: z
      .string()
      .max(253)
      .optional()
      .describe("Any text. Setting one that this resource has not had before replaces the password."),
    keepSecret: z
      .boolean()
      .optional()
      .describe("Whether the Secret outlives this resource. A Password of the same name then takes it over."),
  }),
  columns: [{ name: "Rotation", type: "string", jsonPath: ".spec.rotation", priority: 1 }],
  stateful: true,
  keepsSecret: ({ keepSecret = false }) => keepSecret,

  map({ spec, metadata, previous, isLost, memo, isPreview, remember }) {
    const { length, characters, exclude = "", rotation = "" } = spec;
    const alphabet = alphabetOf(characters, exclude);
    const rotations = new Rotations(memo);
    remember(rotations.including(rotation));

    if (!rotations.isNew(rotation)) {
      if (previous?.has(ENTRY) && previous.bytes(ENTRY).length > 0) return { [ENTRY]: previous.bytes(ENTRY) };
      if (previous || isLost) {
        const secret = `Secret "${outputName({ kind: KIND, name: metadata.name })}"`;
        const anew = memo.rotations ? "set a new spec.rotation" : "delete this Password and create it again";
        throw new NotReady("PasswordLost", {
          cause: `${secret} ${previous ? "has lost its password" : "is gone"}, and a new password would lock out whoever has the old one`,
          fix: `restore the Secret from a backup, or ${anew} and change the password in the service`,
        });
      }
    }
    return { [ENTRY]: isPreview ? PLACEHOLDER : generate(alphabet, length) };
  },
});
