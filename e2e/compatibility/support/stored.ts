import { expect } from "vitest";
import { eventually, type Manifest, type Namespace } from "../../support/index.js";

export const isBinding = ({ kind }: Manifest) => kind === "ServiceBinding";

/** The kinds that have a Ready condition. */
export const isOurs = (object: Manifest) =>
  isBinding(object) ||
  (object.apiVersion.startsWith("mapping.service.binding/") && object.kind !== "ClusterRecipe");

/** Each Password's Secret would outlive it, although nobody has edited either. */
export async function expectPasswordsKept(ns: Namespace, objects: readonly Manifest[]) {
  for (const password of objects.filter(({ kind }) => kind === "Password")) {
    await eventually(async () => {
      const { ownerReferences, annotations } = (await ns.secretOf(password)).metadata;
      expect([ownerReferences, annotations["svcbind.service.binding/kept"]]).toEqual([
        undefined,
        password.apiVersion,
      ]);
    });
  }
}
