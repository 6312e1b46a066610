import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { testMapper } from "@svcbind/mapper-sdk/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { root } from "../support/index.js";
import { codeBlocks } from "./support/markdown.js";

test("the guide's mapper fetches a token, keeps it, and renews it", async () => {
  let issued = 0;
  const server = createServer((request, response) => {
    void text(request).then((form) => {
      response.statusCode = new URLSearchParams(form).get("client_secret") === "s&cret" ? 200 : 401;
      response.end(JSON.stringify({ access_token: `token-${++issued}`, expires_in: 3600 }));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("TOKEN_URL", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const folder = mkdtempSync(join(root, "e2e/docs/.mapper-"));
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const blocks = codeBlocks(readFileSync(join(root, "docs/guides/writing-a-mapper.md"), "utf8"));
  writeFileSync(join(folder, "token.ts"), blocks.find((block) => block.text.includes("AccessToken"))!.text);
  const { default: mapper } = await import(join(folder, "token.ts"));

  const entries = { "client-id": "shop", "client-secret": "s&cret" };
  const run = (more: object) => testMapper(mapper, { spec: { scope: "read" }, entries, ...more });
  const { bytes: previous, memo, ...first } = await run({});
  expect(first).toMatchObject({ entries: { token: "token-1" }, refreshAt: new Date(memo.renewAt!) });
  expect(await run({ previous, memo })).toMatchObject({
    entries: { token: "token-1" },
    refreshAt: first.refreshAt,
  });
  const expired = { ...memo, renewAt: new Date(0).toISOString() };
  expect((await run({ previous, memo: expired })).entries).toEqual({ token: "token-2" });
  expect((await run({ entries: { ...entries, "client-secret": "wrong" } })).reason).toBe("ClientRefused");
});
