import { posix } from "node:path";
import { unproject } from "@svcbind/core";
import { recordsAt, secretReferences } from "@svcbind/explain";
import { fieldAt, SECRET, textAt, type KubeObject, type Reader } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";
import { ifReadable } from "../lookups.js";

const CONFIG_MAP = { apiVersion: "v1", kind: "ConfigMap" };

/** One variable or file of one container. */
export interface Input {
  container: string;
  /** A variable's name, or a file's path. */
  name: string;
  isFile: boolean;
  /** For comparing, and never for printing. Undefined if the caller may not read it, or it does not exist. */
  value: string | undefined;
  /** The key is empty for a whole Secret that could not be read. */
  secret?: { name: string; key: string };
}

/** The containers of a built-in kind of workload. */
export function containersOf({ spec }: KubeObject): Record<string, unknown>[] {
  const podSpec =
    fieldAt(spec, "jobTemplate", "spec", "template", "spec") ?? fieldAt(spec, "template", "spec") ?? spec;
  return [...recordsAt(podSpec, "initContainers"), ...recordsAt(podSpec, "containers")];
}

/** All that a workload's containers are given by its owner, and not by a binding. */
export async function inputsOf(bound: KubeObject, reader: Reader): Promise<Input[]> {
  const workload = unproject(bound);
  const read = async (type: typeof SECRET, name = ""): Promise<Map<string, string> | undefined> => {
    const object = await ifReadable(reader.get({ ...type, namespace: workload.metadata.namespace, name }));
    return object && new Map([...(ownEntries(object) ?? [])].map(([key, value]) => [key, value.toString()]));
  };

  const inputs: Input[] = [];
  for (const reference of secretReferences(workload)) {
    const { container, secret: name } = reference;
    const entries = await read(SECRET, name);
    const keys = entries ? [...entries.keys()] : [""];
    const add = (key: string, place: string): number =>
      inputs.push({
        container,
        name: place,
        isFile: reference.via === "volume",
        value: entries?.get(key),
        secret: { name, key },
      });
    if (reference.via === "env") add(reference.key, reference.variable);
    else if (reference.via === "envFrom") for (const key of keys) add(key, reference.prefix + key);
    else {
      const { items = keys.map((key) => ({ key, path: key })), mountPath, subPath } = reference;
      for (const { key, path } of items.filter((item) => [undefined, item.path].includes(subPath)))
        add(key, subPath ? mountPath : posix.join(mountPath, path));
    }
  }
  for (const each of containersOf(workload)) {
    const plain = (name: string, value: string | undefined): number =>
      inputs.push({ container: textAt(each, "name") ?? "", name, isFile: false, value });
    for (const source of recordsAt(each, "envFrom").filter(({ configMapRef }) => configMapRef)) {
      for (const [key, value] of (await read(CONFIG_MAP, textAt(source, "configMapRef", "name"))) ?? [])
        plain((textAt(source, "prefix") ?? "") + key, value);
    }
    for (const item of recordsAt(each, "env")) {
      const [name, key] = ["name", "key"].map((field) => textAt(item, "valueFrom", "configMapKeyRef", field));
      const value = name && key ? (await read(CONFIG_MAP, name))?.get(key) : textAt(item, "value");
      if (value !== undefined) plain(textAt(item, "name") ?? "", value);
    }
  }
  return inputs;
}
