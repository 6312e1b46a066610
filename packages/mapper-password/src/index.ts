import { defineGenerator, NotReady, z } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, outputName } from "@svcbind/mapper-sdk/internal";
import { alphabetOf, CHARACTER_SETS, generate, type CharacterSet } from "./characters.js";
import { decidePassword } from "./decide.js";

const KIND = "Password";
const ENTRY = "password";

/** What `svcbind render` shows, since only the cluster makes the real one. */
export const PLACEHOLDER = "PLACEHOLDER-generated-in-the-cluster";

const ANEW = "set a new spec.rotation and change the password in the service";

const lost = (secret: string, exists: boolean): NotReady =>
  new NotReady("PasswordLost", {
    cause: `${secret} ${exists ? `has no entry "${ENTRY}"` : "is gone"}, and a new password would lock out whoever has the old one`,
    fix: `restore the Secret from a backup, or ${ANEW}`,
  });

const mismatched = (secret: string): NotReady =>
  new NotReady("PasswordMismatch", {
    cause: `the password in ${secret} was not made for this spec.rotation, and is left as it is`,
    fix: `if the service has that password, remove spec.rotation or set its earlier value; otherwise restore the newer Secret, or ${ANEW}`,
  });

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
      .describe("Whether the Secret outlives this resource, for a namesake to take over. Default: true."),
  }),
  columns: [{ name: "Rotation", type: "string", jsonPath: ".spec.rotation", priority: 1 }],
  stateful: true,
  keepsSecret: ({ keepSecret = true }) => keepSecret,
  guardedEdits: [
    {
      when: "oldObject != null && object.spec.?rotation.orValue('') != oldObject.spec.?rotation.orValue('')",
      verb: "update",
      why: "a new spec.rotation replaces its password",
    },
    {
      when: "!object.spec.?keepSecret.orValue(true) && (oldObject == null || oldObject.spec.?keepSecret.orValue(true))",
      verb: "delete",
      why: "with keepSecret: false it goes with the Password",
    },
  ],

  map({ spec, metadata, previous, isLost, traces, isPreview, remember }) {
    const { length, characters, exclude = "", rotation = "" } = spec;
    const { action, memo } = decidePassword({
      ...traces!,
      rotation,
      uid: metadata.uid,
      hasPassword: previous?.has(ENTRY) === true && previous.bytes(ENTRY).length > 0,
      hasPast: previous !== undefined || isLost,
    });
    if (action === "reportLoss" || action === "reportMismatch") {
      remember(memo);
      const secret = `Secret "${outputName({ kind: KIND, name: metadata.name })}"`;
      throw action === "reportLoss" ? lost(secret, previous !== undefined) : mismatched(secret);
    }

    // Before the rotation is remembered, since a spec that fails here has not had its turn.
    const alphabet = alphabetOf(characters, exclude);
    remember(memo);
    const entries = new Map<string, Buffer | string>(previous);
    return action === "keep"
      ? entries
      : entries.set(ENTRY, isPreview ? PLACEHOLDER : generate(alphabet, length));
  },
});
