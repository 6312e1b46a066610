import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kubeconfigText, temporaryFolder } from "../../test/scripted-server.js";
import { CredentialSource } from "./credentials.js";
import { findAccess } from "./kubeconfig.js";

async function headersWith(options: object) {
  const kubeconfig = join(temporaryFolder(), "config");
  const user = { token: "t", as: "filed", "as-uid": "1", "as-groups": ["admins"] };
  writeFileSync(kubeconfig, kubeconfigText("https://127.0.0.1", user));
  return (await new CredentialSource(findAccess({ kubeconfig, ...options })).read()).headers;
}

test("--as takes the place of the kubeconfig's whole impersonation, and keeps its credentials", async () => {
  expect(await headersWith({ as: "ada" })).toEqual({ authorization: "Bearer t", "impersonate-user": "ada" });
  expect(await headersWith({ as: "ada", asGroup: ["a", "b"], asUid: "7" })).toMatchObject({
    "impersonate-group": ["a", "b"],
    "impersonate-uid": "7",
  });
});

test.each([{ asGroup: ["a"] }, { asUid: "7" }, { as: "" }])(
  "%j is refused, and not ignored",
  async (options) => {
    await expect(headersWith(options)).rejects.toThrow("give a user with --as");
  },
);
