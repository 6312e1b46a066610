import { isRecord, type KubeObject, type OpenApiSchema } from "@svcbind/kube";
import { entryNameSchema } from "@svcbind/mapper-sdk";
import { decodeBase64 } from "../read/base64.js";
import { mismatch, type Refuse } from "./conform.js";

type Entries = Map<string, Buffer>;

const MAX_BYTES = 1024 * 1024;

// Their values are checked by `decode`, which knows that a malformed key may hold a value.
const entryMap: OpenApiSchema = { type: "object" };
const shared = { data: entryMap, immutable: { type: "boolean" } } as const;

export const SECRET_FIELDS: Record<string, OpenApiSchema> = {
  ...shared,
  stringData: entryMap,
  type: { type: "string" },
};
export const CONFIG_MAP_FIELDS: Record<string, OpenApiSchema> = { ...shared, binaryData: entryMap };

/** For each type, the entries that it needs. Of each inner list, one is enough. */
const REQUIRED_ENTRIES = new Map([
  ["kubernetes.io/tls", [["tls.crt"], ["tls.key"]]],
  ["kubernetes.io/basic-auth", [["username", "password"]]],
  ["kubernetes.io/ssh-auth", [["ssh-privatekey"]]],
  ["kubernetes.io/dockercfg", [[".dockercfg"]]],
  ["kubernetes.io/dockerconfigjson", [[".dockerconfigjson"]]],
]);

function decode(object: KubeObject, field: string, encoding: "base64" | "utf8", refuse: Refuse): Entries {
  const entries: Entries = new Map();
  for (const [name, given] of Object.entries(isRecord(object[field]) ? object[field] : {})) {
    const path = [field, name];
    if (!entryNameSchema.safeParse(name).success) {
      const rule = 'up to 253 letters, digits, "-", "_" and ".", and not "." or begun with ".."';
      refuse([field], `a key must be ${rule}`, path);
      continue;
    }
    const text = given ?? "";
    const flaw = mismatch(text, "string");
    const bytes = flaw
      ? undefined
      : encoding === "utf8"
        ? Buffer.from(text as string)
        : decodeBase64(text as string);
    const plainField = object.kind === "Secret" ? "stringData" : "data";
    if (!bytes) refuse(path, flaw ?? `is not base64; encode it, with padding, or move it to ${plainField}`);
    entries.set(name, bytes ?? Buffer.alloc(0));
  }
  return entries;
}

function checkSize(values: Buffer[], refuse: Refuse): void {
  const size = values.reduce((sum, value) => sum + value.length, 0);
  if (size > MAX_BYTES) refuse(["data"], `is past Kubernetes' limit of ${MAX_BYTES} bytes`);
}

function encoded(field: string, entries: Entries, encoding: BufferEncoding): object {
  const pairs = [...entries].map(([name, value]) => [name, value.toString(encoding)] as const);
  return pairs.length > 0 ? { [field]: Object.fromEntries(pairs) } : {};
}

/** The Secret as the API server would store it. */
export function admitSecret(secret: KubeObject, refuse: Refuse): KubeObject {
  const entries = new Map([
    ...decode(secret, "data", "base64", refuse),
    ...decode(secret, "stringData", "utf8", refuse),
  ]);
  checkSize([...entries.values()], refuse);
  const type = (secret.type as string | undefined) || "Opaque";
  for (const names of REQUIRED_ENTRIES.get(type) ?? []) {
    if (!names.some((name) => entries.has(name)))
      refuse(["type"], `${type} needs the entry ${names.join(" or ")}`);
  }
  const { data: _, stringData: __, ...rest } = secret;
  return { ...rest, type, ...encoded("data", entries, "base64") };
}

export function admitConfigMap(configMap: KubeObject, refuse: Refuse): KubeObject {
  const text = decode(configMap, "data", "utf8", refuse);
  const binary = decode(configMap, "binaryData", "base64", refuse);
  for (const name of binary.keys()) if (text.has(name)) refuse(["binaryData", name], "is in data too");
  checkSize([...text.values(), ...binary.values()], refuse);
  const { data: _, binaryData: __, ...rest } = configMap;
  return { ...rest, ...encoded("data", text, "utf8"), ...encoded("binaryData", binary, "base64") };
}
