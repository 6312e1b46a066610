export { SERVICE } from "@svcbind/explain";
import type { TypeRef } from "@svcbind/kube";
import recipeMapper from "@svcbind/mapper-recipe";
import importMapper, { exportKind } from "@svcbind/mapper-sharing";

const typeOf = ({ apiVersion, kind }: TypeRef): TypeRef => ({ apiVersion, kind });

export const RECIPE = typeOf(recipeMapper.definition);
export const IMPORT = typeOf(importMapper.definition);
export const EXPORT = typeOf(exportKind);

/** The `type` of a connection Secret that Crossplane has written. */
export const CROSSPLANE_SECRET = "connection.crossplane.io/v1alpha1";
