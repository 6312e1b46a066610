import { defineMapper } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import { templateMap, templateSpec } from "@svcbind/mapper-go-template/mappings";
import { compile } from "./template.js";

export default defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "HandlebarsTemplate",
  name: "handlebars",
  shortNames: ["hbs"],
  description: "HandlebarsTemplate makes binding entries from Handlebars templates over a service's entries.",
  spec: templateSpec,
  map: templateMap(compile),
});
