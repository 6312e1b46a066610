import { createLogger, type Discovery, type KubeObject, type Reader } from "@svcbind/kube";
import { applyPatch } from "rfc6902";
import { describe, expect, it } from "vitest";
import { readRecord } from "../projection/record.js";
import { unproject } from "../projection/unproject.js";
import { prepare } from "./prepare.js";
import { review } from "./review.js";
import { Turns } from "./turns.js";

const reader = { get: async () => undefined } as unknown as Reader;
const discovery = {
  resolve: async ({ apiVersion, kind }: KubeObject) => ({
    apiVersion,
    kind,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
  }),
} as unknown as Discovery;

const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
const CUSTOM = { apiVersion: "example.com/v1", kind: "App" };

function workload(type = DEPLOYMENT, labels: object = { db: "yes" }): any {
  const containers = [{ name: "app", env: [{ name: "TAKEN", value: "mine" }] }];
  return { ...type, metadata: { name: "shop", labels }, spec: { template: { spec: { containers } } } };
}

function binding(
  name: string,
  { type = DEPLOYMENT, secret = "current", spec = {}, status = {} } = {},
): KubeObject {
  return {
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata: { name, namespace: "shop", generation: 2 },
    spec: {
      service: { apiVersion: "example.com/v1", kind: "Database", name: "db" },
      workload: { ...type, selector: { matchLabels: { db: "yes" } } },
      ...spec,
    },
    status: {
      observedGeneration: 2,
      binding: { name: secret },
      conditions: [{ type: "ServiceAvailable", status: "True" }],
      ...status,
    },
  };
}

/** The object as it is admitted. */
async function admitted(object: any, bindings: KubeObject[], request: object = {}) {
  const prepared = await Promise.all(bindings.map((each) => prepare(each, reader, discovery, {})));
  const body = {
    apiVersion: "admission.k8s.io/v1",
    request: { uid: "1", namespace: "shop", object, ...request },
  };
  const { response }: any = await review(body, 1, {
    bindings: { of: () => prepared, settle: async () => {} },
    turns: new Turns(),
    log: createLogger("silent"),
  });
  expect(response).toMatchObject({ uid: "1", allowed: true });
  const result = structuredClone(object);
  const patch = response.patch ? JSON.parse(Buffer.from(response.patch, "base64").toString()) : [];
  expect(applyPatch(result, patch).filter(Boolean)).toEqual([]);
  return result;
}

const held = (object: KubeObject) =>
  readRecord(object)?.bindings.map(({ directory, secret }) => `${directory}=${secret}`);

describe("on creation", () => {
  const variable = (name: string, key = "host") => ({ spec: { env: [{ name, key }] } });

  it.each([
    ["collides with a variable", variable("TAKEN")],
    ["has a name that older servers refuse", variable("1ST")],
    ["has a key that no Secret can have", variable("HOST", "..data")],
    ["was edited since the core resolved it", { status: { observedGeneration: 1 } }],
    ["has lost its service", { status: { conditions: [{ type: "ServiceAvailable", status: "False" }] } }],
    [
      "is forbidden to the core",
      {
        status: {
          conditions: [
            { type: "Ready", reason: "Forbidden" },
            { type: "ServiceAvailable", status: "True" },
          ],
        },
      },
    ],
  ])("a binding that %s is left out, and holds up no other", async (_, flaw) => {
    expect(await admitted(workload(), [binding("bad", flaw)])).toEqual(workload());
    expect(held(await admitted(workload(), [binding("bad", flaw), binding("good")]))).toEqual([
      "good=current",
    ]);
  });

  it("a second invocation changes nothing", async () => {
    const once = await admitted(workload(), [binding("db")]);
    expect(await admitted(once, [binding("db")])).toEqual(once);
  });

  it.each([
    ["no spec", { ...workload(), spec: undefined }],
    ["no metadata", DEPLOYMENT],
    ["no list of variables", { ...workload(), spec: { template: { spec: { containers: [{ env: 1 }] } } } }],
    ["a mirror's mark", { ...workload(), metadata: { annotations: { "kubernetes.io/config.mirror": "x" } } }],
    ["over a mebibyte", { ...workload(), padding: "x".repeat(2 ** 20) }],
  ])("an object with %s is admitted as it is", async (_, object) => {
    expect(await admitted(object, [binding("db")])).toEqual(object);
  });
});

describe("on update", () => {
  it("a stale view neither removes a projection nor takes it back to an older Secret", async () => {
    const oldObject = await admitted(workload(), [binding("db"), binding("unseen")]);
    const stale = [binding("db", { secret: "outdated" })];
    expect(await admitted(oldObject, stale, { oldObject })).toEqual(oldObject);
    expect(held(await admitted(workload(), stale, { oldObject }))).toEqual(["db=current"]);
  });

  it("a rollback gets the present Secret", async () => {
    const earlier = await admitted(workload(), [binding("db", { secret: "outdated" })]);
    const oldObject = await admitted(workload(), [binding("db")]);
    expect(await admitted(earlier, [binding("db")], { oldObject })).toEqual(oldObject);
  });

  it("what the core has not projected, or is removing, stays out", async () => {
    const bindings = [binding("db")];
    expect(await admitted(workload(), bindings, { oldObject: workload() })).toEqual(workload());
    const removal = { oldObject: await admitted(workload(), bindings), options: { fieldManager: "svcbind" } };
    expect(await admitted(workload(), bindings, removal)).toEqual(workload());
  });

  it.each([
    [DEPLOYMENT, ["db=current"]],
    [CUSTOM, undefined],
  ])(
    "a label that starts to match binds only a kind whose template cannot be frozen: %o",
    async (type, wanted) => {
      const result = await admitted(workload(type), [binding("db", { type })], {
        oldObject: workload(type, {}),
      });
      expect(held(result)).toEqual(wanted);
    },
  );
});

describe("an apply whose manifest has null in place of a list or map", () => {
  const places = {
    volumes: (object: any) => delete object.spec.template.spec.volumes,
    volumeMounts: (object: any) => delete object.spec.template.spec.containers[0].volumeMounts,
    "Pod annotations": (object: any) => delete object.spec.template.metadata.annotations,
    annotations: (object: any) => delete object.metadata.annotations,
  };
  const subsets = Object.keys(places).reduce<string[][]>(
    (all, place) => all.flatMap((subset) => [subset, [...subset, place]]),
    [[]],
  );
  const db = binding("db", { spec: { type: "mysql", env: [{ name: "HOST", key: "host" }] } });
  const applied = (stored: object, dropped: string[]) => {
    const object: any = structuredClone(stored);
    for (const place of dropped) places[place as keyof typeof places](object);
    return object;
  };

  it.each(subsets.map((subset) => [subset]))("gets back %j", async (dropped) => {
    const oldObject = await admitted(workload(), [db]);
    expect(await admitted(applied(oldObject, dropped), [db], { oldObject })).toEqual(oldObject);
  });

  it("keeps the volume of a mount whose binding is unknown, or the server would refuse the update", async () => {
    const oldObject = await admitted(workload(), [db]);
    const object = applied(oldObject, ["volumes", "Pod annotations", "annotations"]);
    expect(await admitted(object, [], { oldObject })).toEqual(oldObject);
  });

  it("leaves no variable behind when it drops the last mount of an unknown binding", async () => {
    const oldObject = await admitted(workload(), [db]);
    const { spec } = await admitted(applied(oldObject, Object.keys(places)), [], { oldObject });
    expect(spec.template.spec).toEqual(workload().spec.template.spec);
  });
});

describe("a variable that passes between the manifest and a binding", () => {
  const literal = (name: string) => ({ name, value: "mine" });
  const bound = (name: string) => ({ name, valueFrom: { secretKeyRef: { name: "current", key: "uri" } } });
  const giving = (names: string[], type = DEPLOYMENT) => [
    binding("db", { type, spec: { env: names.map((name) => ({ name, key: "uri" })) } }),
  ];
  function setting(lists: object[][], type = DEPLOYMENT) {
    const containers = lists.map((env, index) => ({ name: `c${index}`, env }));
    return { ...workload(type), spec: { template: { spec: { containers } } } };
  }
  const variablesOf = ({ spec }: any) => spec.template.spec.containers.map(({ env }: any) => env.slice(1));

  it.each([DEPLOYMENT, CUSTOM])("is bound in the write that drops it from %o", async (type) => {
    const [oldObject, bindings] = [setting([[literal("URL")]], type), giving(["URL"], type)];
    expect(await admitted(oldObject, bindings, { oldObject })).toEqual(oldObject);
    expect(variablesOf(await admitted(setting([[]], type), bindings, { oldObject }))).toEqual([
      [bound("URL")],
    ]);
  });

  it("is bound although the manifest keeps another one, or keeps it in another container", async () => {
    const both = [literal("A"), literal("B")];
    const update = setting([[literal("B")], both]);
    const result = await admitted(update, giving(["A", "B"]), { oldObject: setting([both, both]) });
    expect(variablesOf(result)).toEqual([[bound("A"), literal("B")], both]);
  });

  it("is bound when it was added to a binding that the workload has already", async () => {
    const oldObject = await admitted(setting([[literal("URL")]]), giving(["HOST"]));
    const update = structuredClone(oldObject);
    update.spec.template.spec.containers[0].env.pop();
    const result = await admitted(update, giving(["HOST", "URL"]), { oldObject });
    expect(variablesOf(result)).toEqual([[bound("HOST"), bound("URL")]]);
  });

  it("is bound in the write that drops a mount from the binding's path", async () => {
    const oldObject = setting([[]]);
    oldObject.spec.template.spec.containers[0].volumeMounts = [{ name: "own", mountPath: "/bindings/db" }];
    expect(held(await admitted(setting([[]]), giving([]), { oldObject }))).toEqual(["db=current"]);
  });

  it.each([
    [{ value: "mine" }],
    [{ valueFrom: { configMapKeyRef: { name: "own", key: "url" } } }],
    [{ valueFrom: { secretKeyRef: { name: "own", key: "url" } } }],
  ])("goes back to the manifest when an apply merges %j into it", async (own: any) => {
    const oldObject = await admitted(setting([[]]), giving(["URL"]));
    const update = structuredClone(oldObject);
    const [, ours] = update.spec.template.spec.containers[0].env;
    Object.assign(ours, own, { valueFrom: { ...ours.valueFrom, ...own.valueFrom } });
    const result = await admitted(update, giving(["URL"]), { oldObject });
    expect(variablesOf(result)).toEqual([[{ name: "URL", ...own }]]);
    expect(unproject(result).spec).toEqual(setting([[{ name: "URL", ...own }]]).spec);
  });
});
