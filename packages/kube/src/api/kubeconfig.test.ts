import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { kubeconfigText, temporaryFolder } from "../../test/scripted-server.js";
import { findAccess } from "./kubeconfig.js";

function file(text: string) {
  const path = join(temporaryFolder(), "config");
  writeFileSync(path, text);
  return path;
}

test("KUBECONFIG merges as in kubectl: missing and empty files are skipped, and the first name wins", () => {
  const files = [
    join(temporaryFolder(), "absent"),
    file(""),
    file(kubeconfigText("https://first")),
    file(kubeconfigText("https://second")),
    file(kubeconfigText("https://third", {}, "other")),
  ];
  const env = { KUBECONFIG: files.join(delimiter) };
  expect(findAccess({ env }).server).toBe("https://first");
  expect(findAccess({ env, context: "other" }).server).toBe("https://third");
});

test("an unknown context is named, with those that exist", () => {
  const kubeconfig = file(kubeconfigText("https://first"));
  expect(() => findAccess({ kubeconfig, context: "prod" })).toThrow(/context "prod".*it has: test/);
});

test("a broken file is named in one line, and not quoted", () => {
  const kubeconfig = file("users:\n- token: hunter2\n  oops: [");
  expect(() => findAccess({ kubeconfig })).toThrow(/^cannot read the kubeconfig \S+: (?!.*hunter2)[^\n]*$/);
});

test.each([
  ["https://api.example.test", "", true],
  ["https://api.example.test", "*", false],
  ["https://api.example.test", "example.test", false],
  ["https://api.example.test", " other, .EXAMPLE.test", false],
  ["https://api.example.test", "ample.test", true],
  ["https://api.example.test:6443", "api.example.test:443", true],
  ["https://10.1.2.3:6443", "10.0.0.0/8", false],
  ["https://11.1.2.3:6443", "10.0.0.0/8", true],
  ["https://[fd00::1]", "fd00::/8", false],
  ["https://127.0.0.1:6443", "", false],
])("%s with NO_PROXY=%j goes through the proxy: %s", (server, NO_PROXY, isProxied) => {
  const env = { HTTPS_PROXY: "proxy.example.test:3128", NO_PROXY };
  expect(findAccess({ kubeconfig: file(kubeconfigText(server)), env }).isProxied).toBe(isProxied);
});
