// Run in the SDK's folder. A vendor installs two packages, kube and the SDK, so the SDK carries the private one between them.
import { cpSync } from "node:fs";

for (const part of ["package.json", "dist"])
  cpSync(`../conventions/${part}`, `dist/node_modules/@svcbind/conventions/${part}`, { recursive: true });
