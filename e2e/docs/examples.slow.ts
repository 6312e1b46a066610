import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createAuthority } from "../../packages/control-plane/src/authority.js";
import { deployment, parseManifests, secret, svcbind, type Manifest } from "../support/index.js";
import { PAGES, yamlOf } from "./support/markdown.js";

const fixture = (name: string) =>
  parse(readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8"));

/** By page, and then by `KIND/NAME`: the Ready reason of each example, and entries of its output. */
const RESULTS: Record<string, Record<string, object>> = fixture("results");

const authority = await createAuthority();
const { cert, key } = await authority.issue("shop");
const GIVEN: Manifest[] = [
  ...fixture("given").map((object: object) => ({ apiVersion: "v1", ...object })),
  secret("shop-tls", { "tls.crt": cert, "tls.key": key, "ca.crt": authority.cert }),
  deployment("shop"),
];

const idOf = ({ kind, metadata }: Manifest) => `${kind}/${metadata.name}`;
const placeOf = (object: Manifest) => `${object.metadata.namespace ?? "default"}/${idOf(object)}`;

test.each(PAGES.filter((page) => yamlOf(page).length > 0))(
  "each example in %s gives its result",
  async (page) => {
    // Fragments and chart values are parsed too, but only whole objects can be rendered.
    const whole = yamlOf(page).filter((yaml) =>
      parseManifests(yaml).every((object) => object.kind && object.metadata?.name),
    );
    const examples = whole.flatMap(parseManifests);
    const given = [...new Set(["default", ...examples.flatMap(({ metadata }) => metadata.namespace ?? [])])]
      .flatMap((namespace) =>
        GIVEN.map((object) =>
          /^Cluster.|Definition$/.test(object.kind)
            ? object
            : { ...object, metadata: { ...object.metadata, namespace } },
        ),
      )
      .filter((object) => !examples.map(placeOf).includes(placeOf(object)));
    const input = [...given.map((object) => `\n${JSON.stringify(object)}\n`), ...whole].join("---\n");

    const { code, stdout, stderr } = await svcbind(["render", "--show-secrets", "-f", "-", "-o", "json"], {
      input,
    });
    expect(code, stderr).toBeLessThan(2);
    const items: Manifest[] = JSON.parse(stdout).items;
    const results = items
      .filter((item) => item.status?.conditions && examples.map(placeOf).includes(placeOf(item)))
      .map((item) => {
        const output = items.find(
          ({ kind, metadata }) => kind === "Secret" && metadata.name === item.status.binding?.name,
        );
        const entries = Object.entries<string>(output?.data ?? {}).map(([name, value]) => [
          name,
          atob(value),
        ]);
        return [idOf(item), { ...Object.fromEntries(entries), reason: item.status.conditions[0].reason }];
      });
    const expected = RESULTS[page] ?? {};
    expect(Object.fromEntries(results), stderr).toMatchObject(expected);
    expect(results.map(([id]) => id as string).sort()).toEqual(Object.keys(expected).sort());
  },
);
