import { compile } from "@svcbind/go-template";
import { defineMapper } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import { templateMap, templateSpec } from "./mappings.js";

export default defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "GoV1Template",
  name: "go-template",
  shortNames: ["gotpl"],
  description: "GoV1Template makes binding entries from Go templates over a service's entries.",
  spec: templateSpec,
  map: templateMap(compile),
});
