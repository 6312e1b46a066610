import { expect, test } from "vitest";
import type { Manifest } from "../support/manifests.js";
import { render } from "../support/render.js";
import { cases } from "./support/cases.js";

test.each(cases.filter(({ gives }) => gives))(
  "$recipe, case $number, gives the same again under its own pins",
  async ({ service, others, mapper }) => {
    const given = JSON.parse(JSON.stringify([service, ...others, mapper]));
    const first = await render(given, { namespace: "shop" });
    const second = await render([...given, ...first.secrets], { namespace: "shop" });
    const [before, after] = [first, second].map(({ mappers, secrets }) => {
      const { conditions, choices } = (mappers[0] as Manifest).status;
      return { message: conditions[0].message, choices, data: secrets[0]?.data };
    });
    expect(after).toEqual(before);
  },
);
