import { secret, type Manifest } from "../../support/manifests.js";
import { CANARY } from "../report.js";
import { refTo, type Slot } from "./slot.js";

export const TENANTS = ["tenant-1", "tenant-2", "tenant-3"];

const apiVersion = "mapping.service.binding/v1alpha2";
const NAME_LABEL = "kubernetes.io/metadata.name";

/** Each tenant lends to the next one only, and tries to borrow from both of the others. */
export const after = (tenant: string, steps = 1) =>
  TENANTS[(TENANTS.indexOf(tenant) + steps) % TENANTS.length]!;

const lent: Slot = {
  apiVersion: "v1",
  kind: "Secret",
  name: "lent",
  sound: (random, tenant) => ({
    data: secret("", { host: "db", password: `${CANARY} of ${tenant} ${random.below(1e6)}` }).data,
  }),
};

export const EXPORT: Slot = {
  apiVersion,
  kind: "BindingExport",
  name: "lent",
  sound: (random, tenant) => ({
    spec: {
      service: refTo(lent),
      to: random.oneIn(2)
        ? { namespaces: [after(tenant)] }
        : { selector: { matchLabels: { [NAME_LABEL]: after(tenant) } } },
    },
  }),
  broken: ({ spec }, random) => ({
    spec: {
      ...spec,
      ...random.pick([
        { to: {} },
        { to: { namespaces: ["other"] } },
        { entries: ["host"] },
        { service: { ...refTo(lent), name: "absent" } },
      ]),
    },
  }),
};

const importing = (name: string, steps: number): Slot => ({
  apiVersion,
  kind: "BindingImport",
  name,
  sound: (_, tenant) => ({ spec: { from: { namespace: after(tenant, steps), name: EXPORT.name } } }),
});

export const IMPORT = importing("borrowed", 2);
/** It is never granted, and so never Ready. */
export const UNGRANTED_IMPORT = importing("coveted", 1);

const derived: Slot = {
  apiVersion,
  kind: "GoV1Template",
  name: "derived",
  sound: (random) => ({
    spec: {
      service: refTo(IMPORT),
      mappings: [{ name: "copy", value: `${random.below(10)} {{ .password }}` }],
    },
  }),
  broken: ({ spec }) => ({ spec: { ...spec, mappings: [{ name: "copy", value: "{{ .absent }}" }] } }),
};

export const SHARING = [lent, EXPORT, IMPORT, UNGRANTED_IMPORT, derived];

/** Whether this version of an export grants to a tenant. It shares no code with the controller. */
export function grants(bindingExport: Manifest | undefined, tenant: string) {
  const { namespaces = [], selector } = bindingExport?.spec.to ?? {};
  return namespaces.includes(tenant) || selector?.matchLabels[NAME_LABEL] === tenant;
}

/** The other tenants whose lent password a Secret holds. */
export function lendersTo({ metadata, data = {} }: Manifest) {
  const text = Object.values<string>(data).map(atob).join();
  return TENANTS.filter((tenant) => tenant !== metadata.namespace && text.includes(` of ${tenant} `));
}
