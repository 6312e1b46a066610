import type { BuiltInComponent } from "@svcbind/conventions";
import type { Collection, KubeObject, Reader, Runtime } from "@svcbind/kube";
import type { Declaration } from "@svcbind/conventions/install";
import { GRANT_HINT, mapperController } from "@svcbind/mapper-sdk/internal";
import { exportKind } from "./export-kind.js";
import { exportStatus } from "./export-status.js";
import { importEvents } from "./import-events.js";
import { importMapper } from "./import.js";
import { IMPORT, Importers, keyOf } from "./importers.js";

// A thousand imports that arrive together cost their export a few writes, not a thousand.
const GATHERING_MS = 250;

/** Resolves once the imports are counted. */
async function reportOnExports(runtime: Runtime): Promise<Collection> {
  const importers = new Importers();

  async function reconcile(key: string, reader: Reader): Promise<void> {
    const [namespace, name = ""] = key.split("/");
    const bindingExport = exports.get({ namespace, name });
    if (!bindingExport || bindingExport.metadata.deletionTimestamp) return;
    const status = await exportStatus(bindingExport, importers.of(bindingExport), reader, new Date());
    await runtime.writeStatus(exportKind, bindingExport, status);
  }

  const queue = runtime.loop({ name: "bindingexport", grantHint: GRANT_HINT, reconcile });
  const onImport = (object: KubeObject | undefined, previous: KubeObject | undefined): void => {
    const keys = importers.update(object, previous);
    if (!isCounted) return;
    for (const key of keys) queue.addAfter(key, GATHERING_MS);
    for (const { about, ...occurrence } of importEvents(object, previous)) {
      const deleted = { apiVersion: exportKind.apiVersion, kind: exportKind.kind, metadata: about };
      runtime.recordEvent(exports.get(about) ?? deleted, occurrence);
    }
  };
  // No status is written from a count that is still growing.
  let isCounted = false;
  await runtime.watch({ type: IMPORT, namespaced: true, onChange: onImport }).synced();
  isCounted = true;
  const exports = runtime.watch({
    type: { apiVersion: exportKind.apiVersion, kind: exportKind.kind },
    namespaced: true,
    onChange: (object, previous) => queue.add(keyOf((object ?? previous)!)),
  });
  return exports;
}

async function declaration(): Promise<Declaration> {
  const { authorPolicy, mapperDeclaration } = await import("@svcbind/mapper-sdk/internal/install");
  const standard = mapperDeclaration(importMapper);
  // An export's author must be allowed what a mapper's author must: to read the service and its Secret.
  const asMapper = {
    ...importMapper,
    role: "service",
    definition: exportKind,
    bindingOptional: false,
    runsSteps: false,
  } as const;
  return {
    ...standard,
    description: "BindingExport and BindingImport bind a service in another namespace, by its owner's grant.",
    installation: (placement) => ({
      ...standard.installation(placement),
      authorPolicy: authorPolicy(asMapper, placement),
    }),
  };
}

export const component: BuiltInComponent = {
  kinds: [importMapper.definition, exportKind],
  controller: () => {
    const imports = mapperController(importMapper);
    return {
      ...imports,
      async start(runtime) {
        // In this order, so that a revocation which waited for the controller is seen to happen, and gets its Event.
        const exports = await reportOnExports(runtime);
        await Promise.all([imports.start(runtime), exports.synced()]);
      },
    };
  },
  declaration,
};
