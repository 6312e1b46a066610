import { testMapper } from "@svcbind/mapper-sdk/testing";
import { expect, test } from "vitest";
import { CHARACTER_SETS } from "./characters.js";
import mapper from "./index.js";

test.each(Object.entries(CHARACTER_SETS))(
  "%s draws every character of its set but the excluded, and no other",
  async (characters, set) => {
    const drawn = new Set<string>();
    for (let round = 0; round < 5; round++) {
      const { entries } = await testMapper(mapper, { spec: { characters, exclude: "0l", length: 1024 } });
      expect(entries.password).toHaveLength(1024);
      for (const character of entries.password!) drawn.add(character);
    }
    expect(drawn).toEqual(new Set(set.replaceAll(/[0l]/g, "")));
  },
);

test.each([{ characters: "Digits", exclude: "123" }, { length: 7 }, { characters: "hex" }])(
  "%j is refused",
  async (spec) => {
    expect((await testMapper(mapper, { spec })).reason).toBe("InvalidSpec");
  },
);

test("a Secret that somebody has put back by hand is adopted, whatever the rotation says", async () => {
  expect(
    (await testMapper(mapper, { spec: { rotation: "7" }, previous: { password: "old" } })).entries,
  ).toEqual({ password: "old" });
});

test("a Secret that has lost its password is not filled anew", async () => {
  expect((await testMapper(mapper, { previous: { other: "a" } })).reason).toBe("PasswordLost");
});
