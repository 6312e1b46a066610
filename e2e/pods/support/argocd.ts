import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { examplesOf } from "../../docs/support/markdown.js";
import type { Manifest, Namespace } from "../../support/index.js";
import { kubectl, namespaceNamed, patiently, run } from "./target.js";

export const argocd = namespaceNamed("argocd");

export interface ApplicationOptions {
  annotations?: object;
  syncOptions?: string[];
  project?: string;
}

/** Starts Argo CD with a program that takes `up FOLDER` and `down FOLDER`, and gives it the guide's settings. */
export function useArgoCd(program: string) {
  let [folder, repoURL] = ["", ""];
  const git = (...args: string[]) => run("git", "-C", join(folder, "git"), ...args);

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "svcbind-argocd-"));
    repoURL = (await run(program, "up", folder)).trim();
    const settings = examplesOf("docs/guides/gitops.md").find(
      ({ metadata }) => metadata?.name === "argocd-cm",
    );
    writeFileSync(join(folder, "settings.yaml"), stringify(settings));
    await kubectl("apply", "-f", join(folder, "settings.yaml"));
  });
  afterAll(async () => {
    await run(program, "down", folder);
    rmSync(folder, { recursive: true });
  });

  /** An Application that syncs a folder into a namespace by itself, with pruning and self-heal. */
  return function application(
    ns: Namespace,
    { annotations, syncOptions, project = "default" }: ApplicationOptions = {},
  ) {
    const path = join(folder, "git", ns.name, "shop");
    mkdirSync(join(path, ".."));
    const object: Manifest = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name: ns.name, annotations, finalizers: ["resources-finalizer.argocd.argoproj.io"] },
      spec: {
        project,
        source: { repoURL, path: `${ns.name}/shop`, targetRevision: "main" },
        destination: { server: "https://kubernetes.default.svc", namespace: ns.name },
        syncPolicy: { automated: { prune: true, selfHeal: true }, syncOptions },
      },
    };
    const refresh = async () => {
      await argocd.patch(object, { metadata: { annotations: { "argocd.argoproj.io/refresh": "normal" } } });
      return patiently(async () => {
        const { metadata, status } = await argocd.get(object);
        expect(metadata.annotations ?? {}).not.toHaveProperty(["argocd.argoproj.io/refresh"]);
        return status;
      });
    };
    const remove = async () => {
      if (await argocd.find(object)) await argocd.delete(object);
      await patiently(async () => expect(await argocd.find(object)).toBeUndefined());
    };
    onTestFinished(remove);
    let revision = "";

    return {
      path,
      remove,
      /** Commits these objects, or a chart in `path` with these values. */
      async release(given: Manifest[] | { helm: object }) {
        mkdirSync(path, { recursive: true });
        if (Array.isArray(given))
          writeFileSync(join(path, "all.yaml"), given.map((each) => stringify(each)).join("---\n"));
        else {
          writeFileSync(join(path, "release.yaml"), stringify(given.helm));
          object.spec.source.helm = { releaseName: "shop", valueFiles: ["release.yaml"] };
        }
        await git("add", "--all");
        await git("commit", "--message", "Release");
        revision = (await git("rev-parse", "HEAD")).trim();
        await argocd.apply(object);
        await refresh();
      },
      /** Waits for the last release's sync to end like this, and gives a fresh comparison. */
      async synced(outcome: object = { phase: "Succeeded" }) {
        await patiently(async () => {
          const { operationState, conditions } = (await argocd.get(object)).status;
          expect(operationState, JSON.stringify({ conditions, operationState })).toMatchObject({
            ...outcome,
            syncResult: { revision },
          });
        });
        return (await refresh()).sync.status as string;
      },
    };
  };
}
