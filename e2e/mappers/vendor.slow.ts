import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import {
  attempt,
  binding,
  enabling,
  install,
  mapper,
  runDeployment,
  userIn,
  rule,
} from "../install/support/install.js";
import {
  deployment,
  eventually,
  readManifests,
  ref,
  root,
  secret,
  svcbind,
  useCluster,
} from "../support/index.js";
import type { Manifest, Namespace } from "../support/index.js";

const HOME = "svcbind-system";
const EXAMPLE = join(root, "examples/vendor-mapper");
const EARLIER = join(root, "e2e/compatibility/fixtures/vendor");
const cluster = useCluster({ crdFolders: [] });

let folder: string;
let main: string;

async function succeed(argv: [string, ...string[]], cwd = folder) {
  const { code, stdout, stderr } = await cluster.start(argv, { cwd }).result();
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

const source = secret("db", { host: "db", database: "shop" });
const first = mapper("JSONPath", "db", { service: ref(source), mappings: [{ name: "port", value: "5432" }] });
const vendors: Manifest = {
  ...mapper("JdbcUrl", "db", { service: ref(first), driver: "postgresql" }),
  apiVersion: "mapping.example.com/v1",
};
const last = mapper("TypeProvider", "db", { service: ref(vendors), type: "postgresql" });
const bound = binding("db", ref(last), ref(deployment("app")));
const chain = [source, first, vendors, last, bound, deployment("app")];

async function expectChain(ns: Namespace) {
  await eventually(() => ns.apply(chain));
  const entries = { host: "db", port: "5432", database: "shop", type: "postgresql" };
  await ns.expectEntries(last, { ...entries, "jdbc-url": "jdbc:postgresql://db:5432/shop" });
  await ns.expectReady(bound);
  await ns.patch(source, { stringData: { host: "new" } });
  await ns.expectEntries(last, { ...entries, host: "new", "jdbc-url": "jdbc:postgresql://new:5432/shop" });
}

beforeAll(async () => {
  folder = join(cluster.plane.workspace.path, "vendor");
  main = join(folder, "dist/main.js");
  cpSync(EXAMPLE, folder, { recursive: true, filter: (path) => !/(node_modules|dist)$/.test(path) });
  await succeed(["npx", "turbo", "run", "build", "--filter=@svcbind/mapper-sdk"], root);
  await succeed(
    ["npm", "pack", "-w", "@svcbind/kube", "-w", "@svcbind/mapper-sdk", "--pack-destination", folder],
    root,
  );
  const tarballs = readdirSync(folder).filter((name) => name.endsWith(".tgz"));
  await succeed([
    "npm",
    "install",
    "--include=dev",
    "--prefer-offline",
    "--no-audit",
    ...tarballs.map((name) => `./${name}`),
  ]);
  await succeed(["npm", "run", "build"]);

  await install(cluster, { ...enabling("jsonpath", "type-provider"), sharedPod: { enabled: true } });
  const input = await succeed([process.execPath, main, "manifests", "--image", "example.com/jdbc:1"]);
  const applied = await cluster.kubectl(["apply", "-f", "-"], { input });
  if (applied.code !== 0) throw new Error(applied.stderr);
  await runDeployment(cluster, HOME, "svcbind-core");
  await runDeployment(cluster, HOME, "svcbind-mappers");
}, 900_000);

test("the example is 30 lines or fewer, and passes its own tests", async () => {
  const code = ["mapper.ts", "main.ts"]
    .map((name) => readFileSync(join(folder, "src", name), "utf8"))
    .join("");
  expect(code.split("\n").length).toBeLessThanOrEqual(30);
  await succeed([process.execPath, "--test", "dist/mapper.test.js"]);
});

test("the example of the earlier releases builds, and passes its tests", async () => {
  const earlier = join(folder, "earlier");
  cpSync(join(EARLIER, "example"), earlier, { recursive: true });
  onTestFinished(() => rmSync(earlier, { recursive: true }));
  await succeed(["npx", "tsc", "-p", earlier]);
  expect(await succeed([process.execPath, "--test", "earlier/dist/mapper.check.js"])).toMatch(/pass 2/);
});

test.each(["0.1.0", "0.2.0"])(
  "mappers that were built with the SDK of %s load with --mapper",
  async (release) => {
    const theirs = (kind: string, spec: object) => ({
      ...mapper(kind, "db", spec),
      apiVersion: vendors.apiVersion,
    });
    const alias = theirs("Alias", { service: ref(first) });
    const objects = [
      source,
      first,
      alias,
      theirs("JdbcUrl", { service: ref(alias), driver: "mysql" }),
      theirs("Refusal", { service: ref(source) }),
    ];
    if (release !== "0.1.0") objects.push(theirs("Greeting", {}));
    const { stdout, stderr } = await svcbind(
      ["render", "--mapper", join(EARLIER, `${release}.mjs`), "--show-secrets", "-f", "-", "-o", "json"],
      {
        input: JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }),
      },
    );
    expect(stdout, stderr).toContain(btoa("jdbc:mysql://db:5432/shop"));
    expect(stdout.includes(btoa("hello"))).toBe(release !== "0.1.0");
    expect(
      JSON.parse(stdout).items.find(({ kind }: Manifest) => kind === "Refusal").status.conditions[0],
    ).toMatchObject({ reason: "Refused", message: "ask again" });
  },
);

test("beside recipe, a mapper needs no CRD, and alone it does", async () => {
  await cluster.installCrds(...readManifests(join(root, "crds/recipe")));
  const loading = ["--mapper", join(EARLIER, "0.2.0.mjs")];
  const running = await cluster.run(["recipe", ...loading]);
  await running.expectLog(/skipped: greeting needs the CRD/);
  await running.expectLog('"controller":"recipe","msg":"started"');
  const alone = await cluster.svcbind(["run", ...loading]);
  expect([alone.code, alone.stderr]).toEqual([1, expect.stringContaining("needs the CRD")]);
});

test("the packed SDK's types catch a field that the schema lacks", async () => {
  const mistaken = readFileSync(join(folder, "src/mapper.ts"), "utf8").replace("spec.driver", "spec.drivre");
  writeFileSync(join(folder, "src/mistaken.ts"), mistaken);
  const { stdout } = await cluster.start(["npx", "tsc", "--noEmit"], { cwd: folder }).result();
  expect(stdout).toMatch(/mistaken\.ts.*'drivre' does not exist/);
});

test("its own main serves the middle of a chain, under the generated roles", async () => {
  await runDeployment(cluster, HOME, "svcbind-jdbcurl", main);
  await expectChain(await cluster.namespace());
});

test("svcbind run --mapper serves it too", async () => {
  const kubeconfig = await cluster.serviceAccount(HOME, "svcbind-jdbcurl");
  await cluster.run(["--mapper", "jdbc-url-mapper"], { kubeconfig, cwd: folder });
  const ns = await cluster.namespace();
  await expectChain(ns);
  // The vendor's copy of the SDK is not the command's.
  await ns.patch(source, { data: { host: null } });
  await ns.expectNotReady(vendors, "EntryNotFound", "host");
});

test("svcbind render --mapper needs no cluster", async () => {
  const input = chain.map((object) => JSON.stringify(object)).join("\n---\n");
  const { code, stdout, stderr } = await svcbind(
    ["render", "--show-secrets", "--mapper", folder, "-f", "-", "-o", "json"],
    {
      input,
    },
  );
  expect(code, stderr).toBe(0);
  expect(stdout).toContain(Buffer.from("jdbc:postgresql://db:5432/shop").toString("base64"));
});

test.each([
  ["no-such-package", "cannot load --mapper no-such-package"],
  ["@svcbind/mapper-sdk", "must export the result of defineMapper"],
])("--mapper %s is refused", async (specifier, message) => {
  const { code, stderr } = await svcbind(["run", "--mapper", specifier], { cwd: folder });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test("the generated policies hold for its authors and its account", async () => {
  const ns = await cluster.namespace();
  const user = await userIn(cluster, ns, [rule("create", "jdbcurls.mapping.example.com")]);
  await attempt(cluster, user, "POST", vendors).expectRefused("you need the right");
  await attempt(cluster, await userIn(cluster, ns, "edit"), "POST", vendors).expectAdmitted();
  const account = cluster.in(ns.name, await cluster.serviceAccount(HOME, "svcbind-jdbcurl"));
  await attempt(cluster, account, "PUT", await ns.create(source)).expectRefused("only its own");
});
