import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import goTemplate from "@svcbind/mapper-go-template";
import handlebars from "@svcbind/mapper-handlebars";
import jsonPath from "@svcbind/mapper-jsonpath";
import selector from "@svcbind/mapper-selector";
import typeProvider from "@svcbind/mapper-type-provider";
import { onTestFinished } from "vitest";
import { parseManifests, runRender, type Surroundings, type RenderFlags } from "../src/index.js";

export const MAPPING = "mapping.service.binding/v1alpha2";

export function read(text: string, warn: (message: string) => void = () => {}): any[] {
  return parseManifests({ name: "in.yaml", text }, warn).map(({ value }) => value);
}

/** Runs the command in this process, on text or objects as standard input. */
export async function runWith(
  loadMappers: Surroundings["loadMappers"],
  input: string | Buffer | object[],
  flags: Partial<RenderFlags> = {},
) {
  const bytes = Buffer.from(
    Array.isArray(input) ? input.map((each) => JSON.stringify(each)).join("\n") : input,
  );
  let stdout = "";
  let stderr = "";
  const code = await runRender(
    { filename: ["-"], output: "yaml", showSecrets: true, ...flags },
    {
      loadMappers,
      stdin: () => Readable.from([bytes]),
      stdout: (text) => (stdout += text),
      stderr: (text) => (stderr += text),
    },
  );
  const items = read(stdout);
  const find = (kind: string, name: string) =>
    items.find((item) => item.kind === kind && item.metadata.name === name);
  return {
    code,
    stdout,
    stderr,
    items,
    find,
    reason: (kind: string, name: string) => find(kind, name).status.conditions[0].reason,
    entries: (name: string) =>
      Object.fromEntries(
        Object.entries<string>(find("Secret", name).data).map(([key, value]) => [
          key,
          Buffer.from(value, "base64").toString(),
        ]),
      ),
  };
}

export const MAPPERS = [jsonPath, goTemplate, handlebars, typeProvider, selector];

export const run = runWith.bind(undefined, async () => MAPPERS);

/** A folder with these files, which goes with the test. */
export function folderWith(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "svcbind-render-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const refTo = ({ apiVersion, kind, metadata }: any) => ({ apiVersion, kind, name: metadata.name });

export const object = (apiVersion: string, kind: string, name: string, fields: object = {}): any => ({
  apiVersion,
  kind,
  metadata: { name },
  ...fields,
});

export const withMetadata = (given: any, metadata: object): any => ({
  ...given,
  metadata: { ...given.metadata, ...metadata },
});

export const secret = (name: string, stringData: object) => object("v1", "Secret", name, { stringData });

export const mapper = (kind: string, name: string, service: object, spec: object = {}) =>
  object(MAPPING, kind, name, { spec: { service: refTo(service), ...spec } });

export const binding = (name: string, service: object, workload: object, spec: object = {}) =>
  object("servicebinding.io/v1", "ServiceBinding", name, {
    spec: { service: refTo(service), workload: refTo(workload), ...spec },
  });

export const podTemplate = () => ({
  metadata: { labels: { app: "app" } },
  spec: { containers: [{ name: "app", image: "example.com/app:1" }] },
});

export const deployment = (name: string) =>
  object("apps/v1", "Deployment", name, {
    spec: { selector: { matchLabels: { app: "app" } }, template: podTemplate() },
  });
