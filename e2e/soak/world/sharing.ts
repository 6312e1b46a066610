import type { Random } from "../../fuzz/random.js";
import { secret, type Manifest } from "../../support/manifests.js";
import { CANARY } from "../report.js";
import { refTo, type Body, type Slot } from "./slot.js";

export const TENANTS = Array.from({ length: 6 }, (_, index) => `tenant-${index + 1}`);

const apiVersion = "mapping.service.binding/v1alpha2";
const NAME_LABEL = "kubernetes.io/metadata.name";

/** Each tenant lends to the next one only, and tries to borrow from both neighbours. */
export const after = (tenant: string, steps = 1) =>
  TENANTS.at((TENANTS.indexOf(tenant) + steps) % TENANTS.length)!;

export const LENT: Slot = {
  apiVersion: "v1",
  kind: "Secret",
  name: "lent",
  sound: (random, tenant) => ({
    data: secret("", { host: "db", password: `${CANARY} of ${tenant} ${random.below(1e6)}` }).data,
  }),
};

/** Given the body of an export that grants, one that takes the password away. */
export const revoking = ({ spec }: any, random: Random): Body => ({
  spec: { ...spec, ...random.pick([{ to: {} }, { to: { namespaces: ["other"] } }, { entries: ["host"] }]) },
});

const sometimesGated = (random: Random) => ({
  annotations: { "svcbind.service.binding/gate": String(random.oneIn(2)) },
});
const PAUSED = { annotations: { "svcbind.service.binding/paused": "true" } };

export const EXPORT: Slot = {
  apiVersion,
  kind: "BindingExport",
  name: "lent",
  sound: (random, tenant) => ({
    spec: {
      service: refTo(LENT),
      to: random.oneIn(2)
        ? { namespaces: [after(tenant)] }
        : { selector: { matchLabels: { [NAME_LABEL]: after(tenant) } } },
    },
  }),
  broken: (body, random) =>
    random.oneIn(4)
      ? { spec: { ...body.spec, service: { ...refTo(LENT), name: "absent" } } }
      : revoking(body, random),
};

const importing = (name: string, steps: number): Slot => ({
  apiVersion,
  kind: "BindingImport",
  name,
  sound: (random, tenant) => ({
    metadata: sometimesGated(random),
    spec: { from: { namespace: after(tenant, steps), name: EXPORT.name } },
  }),
  broken: ({ spec }) => ({ metadata: PAUSED, spec }),
});

export const IMPORT = importing("borrowed", -1);
export const IMPORTED = `${IMPORT.name}-bindingimport`;
/** It is never granted, and so never Ready. */
export const UNGRANTED_IMPORT = importing("coveted", 1);

const derived: Slot = {
  apiVersion,
  kind: "GoV1Template",
  name: "derived",
  sound: (random) => ({
    metadata: sometimesGated(random),
    spec: {
      service: refTo(IMPORT),
      mappings: [{ name: "copy", value: `${random.below(10)} {{ .password }}` }],
    },
  }),
  brokenOneIn: 3,
  broken: ({ spec }, random) =>
    random.pick([
      { spec: { ...spec, mappings: [{ name: "copy", value: "{{ .absent }}" }] } },
      { spec, metadata: PAUSED },
    ]),
};

/** It holds the password at two removes, also while the link between is broken, paused or gone. */
const passedOn: Slot = {
  apiVersion,
  kind: "TypeProvider",
  name: "passed-on",
  sound: (random) => ({ metadata: sometimesGated(random), spec: { service: refTo(derived), type: "mysql" } }),
  brokenOneIn: 3,
  broken: ({ spec }, random) =>
    random.pick([
      { spec: { ...spec, service: { ...spec.service, name: "absent" } } },
      { spec, metadata: PAUSED },
    ]),
};

export const DOWNSTREAM = [derived, passedOn];
export const SHARING = [LENT, EXPORT, IMPORT, UNGRANTED_IMPORT, ...DOWNSTREAM];

/** Whether this version of an export grants to a tenant. It shares no code with the controller. */
export function grants(bindingExport: Manifest | undefined, tenant: string) {
  const { namespaces = [], selector } = bindingExport?.spec.to ?? {};
  return namespaces.includes(tenant) || selector?.matchLabels[NAME_LABEL] === tenant;
}

const lenders = new WeakMap<Manifest, string[]>();

/** The other tenants whose lent password a Secret holds. */
export function lendersTo(object: Manifest) {
  if (!lenders.has(object)) {
    const text = Object.values<string>(object.data ?? {})
      .map(atob)
      .join();
    const isLender = (tenant: string) =>
      tenant !== object.metadata.namespace && text.includes(` of ${tenant} `);
    lenders.set(object, TENANTS.filter(isLender));
  }
  return lenders.get(object)!;
}
