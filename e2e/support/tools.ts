import { join } from "node:path";
import { cached } from "../../packages/control-plane/src/binaries.js";

const TOOLS = {
  java: ["openjdk", "25.0.2"],
  helm3: ["kubernetes-helm", "3.19.0"],
} as const;

/** The path of a program that only some tests need. It is fetched from conda-forge once. */
export async function tool(name: keyof typeof TOOLS) {
  const [conda, version] = TOOLS[name];
  const program = name.replace(/\d$/, "");
  const environment = {
    name: `${conda}-${version}`,
    title: `${conda} ${version}`,
    packages: [`${conda}==${version}`],
    programs: [program],
  };
  return join(await cached(environment, { env: process.env, onProgress: console.error }), program);
}
