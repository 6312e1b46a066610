import { Budget } from "@svcbind/jsonpath";
import { isRecord, textAt, type KubeObject } from "@svcbind/kube";
import { CORE_LIMITS, enforceLimit } from "../limits.js";
import { checkingPath, containerQuery, type Mapping } from "../mapping/mapping.js";
import type { FieldLocation } from "./draft.js";

export interface Container {
  /** How the record names it: its name, with a count after `#` where that is missing or repeated. */
  id: string;
  /** What a binding's `containers` is compared with. Undefined if the mapping gives containers no name. */
  name: string | undefined;
  env: FieldLocation;
  /** A mapping cannot name it, so it is taken to lie beside `env`. */
  envFrom: FieldLocation;
  volumeMounts: FieldLocation;
}

export function findContainers(workload: KubeObject, mapping: Mapping): Container[] {
  const containers = new Map<string, Container>();
  const seen = new Map<string, number>();
  // A workload's own annotation can name the paths, so many must cost no more than one.
  const budget = new Budget();
  for (const { path, name, env, volumeMounts } of mapping.containers) {
    const matches = checkingPath(`the mapping's path ${path}`, () => {
      budget.spend(path.length);
      const found = containerQuery(path).find(workload, budget);
      budget.spend(found.reduce((sum, { location }) => sum + location.length, 0));
      return found;
    });
    for (const { value, location } of matches) {
      const place = JSON.stringify(location);
      if (!isRecord(value) || containers.has(place)) continue;
      const label = textAt(value, ...(name ?? ["name"])) ?? "";
      const count = (seen.get(label) ?? 0) + 1;
      seen.set(label, count);
      containers.set(place, {
        id: label && count === 1 ? label : `${label}#${count}`,
        name: name && label,
        env: [...location, ...env],
        envFrom: [...location, ...env.slice(0, -1), "envFrom"],
        volumeMounts: [...location, ...volumeMounts],
      });
    }
    enforceLimit(containers.size, CORE_LIMITS.containers, "the workload has", "containers");
  }
  return [...containers.values()];
}
