import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { conditionReasons, exportedNames } from "../support/source-scan.js";
import { readManifests, root, svcbind } from "../support/index.js";

const SNAPSHOT = new URL("fixtures/public-api.txt", import.meta.url);
const json = (path: string) => JSON.parse(readFileSync(join(root, path), "utf8"));

function exports() {
  return readdirSync(join(root, "packages")).flatMap((folder) => {
    const manifest = json(`packages/${folder}/package.json`);
    if (manifest.private) return [];
    return Object.entries<any>(manifest.exports)
      .filter(([subpath]) => subpath !== "./internal")
      .flatMap(([subpath, { "@svcbind/source": source }]) =>
        exportedNames(join("packages", folder, source)).map(
          (name) => `export ${join(manifest.name, subpath)} ${name}`,
        ),
      );
  });
}

async function flags() {
  const help = async (...command: string[]) => (await svcbind([...command, "--help"])).stdout;
  const commands = (await help())
    .split("Commands:")[1]!
    .split("\n\n")[0]!
    .match(/(?<=^ {2})(?!help)\w+/gm)!;
  const lines = [];
  for (const command of commands) {
    const options = (await help(command)).match(/(?<=^ {2}(-\w, )?)--?[\w-]+/gm)!;
    lines.push(...options.map((flag) => `flag ${command} ${flag}`));
  }
  return lines;
}

/** A line for each field and each allowed value. A field that becomes required changes its line. */
function fields(schema: any, path: string): string[] {
  const children = Object.entries<any>(schema.properties ?? {}).flatMap(([name, field]) => [
    [`${path}.${name}`, field.type ?? field.$ref ?? "any", schema.required?.includes(name) ? "required" : []]
      .flat()
      .join(" "),
    ...fields(field, `${path}.${name}`),
  ]);
  return [
    ...children,
    ...(schema.enum ?? []).map((value: unknown) => `${path} allows ${JSON.stringify(value)}`),
    ...(schema.default === undefined ? [] : [`${path} defaults to ${JSON.stringify(schema.default)}`]),
    ...(schema.items ? fields(schema.items, `${path}[]`) : []),
  ];
}

function resources() {
  return readManifests(join(root, "crds")).flatMap(({ metadata, spec }) => [
    ...[spec.names.kind, ...(spec.names.shortNames ?? [])].map((name) => `name ${metadata.name} ${name}`),
    ...spec.versions.flatMap(({ name, schema }: any) =>
      fields(schema.openAPIV3Schema, `field ${metadata.name}/${name} `),
    ),
  ]);
}

function chartValues() {
  const schema = json("charts/svcbind/values.schema.json");
  const shared = Object.entries(schema.definitions ?? schema.$defs ?? {});
  return [
    ...fields(schema, "value "),
    ...shared.flatMap(([name, definition]) => fields(definition, `value <${name}>`)),
  ];
}

test("the public API only grows", async () => {
  const reasons = conditionReasons().map((reason) => `reason ${reason}`);
  const present = new Set<string>([
    ...exports(),
    ...(await flags()),
    ...resources(),
    ...chartValues(),
    ...reasons,
  ]);
  const released = new Set(readFileSync(SNAPSHOT, "utf8").split("\n").filter(Boolean));

  expect(
    // A field may become optional.
    [...released].filter((line) => !present.has(line) && !present.has(line.replace(/ required$/, ""))),
    "These were released, and must stay",
  ).toEqual([]);
  if (process.env.EXTEND_PUBLIC_API) return writeFileSync(SNAPSHOT, `${[...present].sort().join("\n")}\n`);
  expect(
    [...present].filter((line) => !released.has(line)),
    "To publish these, run with EXTEND_PUBLIC_API=1",
  ).toEqual([]);
});
