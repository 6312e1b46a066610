// Bundles the svcbind command into dist/. Chunks load on demand, so a controller holds only its own code.
import { cp, rm } from "node:fs/promises";
import { build } from "esbuild";

/**
 * Puts modules of our own in place of some that one file of a dependency imports. This is the only place where
 * a dependency is altered, and the build fails if a new version no longer has those imports.
 */
function substitute(importer, modules) {
  const namespace = `substitute:${Object.keys(modules).join()}`;
  const filter = new RegExp(`^(${Object.keys(modules).join("|")})$`);
  const unused = new Set(Object.keys(modules));
  return {
    name: namespace,
    setup({ onResolve, onLoad, onEnd }) {
      onResolve({ filter }, (found) =>
        importer.test(found.importer) ? { path: found.path, namespace } : null,
      );
      onLoad({ filter, namespace }, ({ path }) => {
        unused.delete(path);
        return { contents: modules[path], resolveDir: "." };
      });
      onEnd(() => ({
        errors: [...unused].map((path) => ({ text: `${importer} no longer imports ${path}` })),
      }));
    },
  };
}

// Of KubeConfig we call only applyToHTTPSOptions. Its ways into the generated clients are half of the bundle.
const withoutGeneratedClients = substitute(/client-node.dist.config\.js$/, {
  "./gen/index.js": "export let createConfiguration, ServerConfiguration;",
  "node-fetch": "export let Headers;",
  "socks-proxy-agent": `export function SocksProxyAgent(...args) {
    return new (require("./socks-proxy-agent.cjs").SocksProxyAgent)(...args);
  }`,
});

// The SDK exports all of zod, which would bring its messages in some fifty languages.
const englishOnly = substitute(/zod.v4/, {
  "../locales/index.js": 'export { default as en } from "zod/v4/locales/en.js";',
});

// Importing one of Node's modules runs all its lazy getters. Those of node:http load a whole second HTTP client.
const requireBuiltIns = {
  name: "require-built-ins",
  setup({ onResolve, onLoad }) {
    const namespace = "built-in";
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace } : null,
    );
    onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: `module.exports = require("${path}");` }));
  },
};

// V8 keeps the source text, at two bytes a character if a comment has one beyond Latin-1. Names stay, for stack traces.
const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  minifyWhitespace: true,
  lineLimit: 120,
  legalComments: "linked",
  logLevel: "warning",
};

const splitModules = {
  ...common,
  splitting: true,
  format: "esm",
  conditions: ["@svcbind/source"],
  // CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
};

await rm("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...splitModules,
    entryPoints: { svcbind: "packages/cli/src/main.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    // A dependency asks for Node's own punycode, which makes Node 21 and later print a warning.
    alias: { punycode: "punycode/punycode.js" },
    external: ["./socks-proxy-agent.cjs"],
    plugins: [withoutGeneratedClients, englishOnly, requireBuiltIns],
  }),
  // The process that logs in for `check` is built apart, so that no controller shares a chunk with a driver.
  build({
    ...splitModules,
    entryPoints: ["packages/check/src/login-process.ts"],
    outdir: "dist/chunks",
    chunkNames: "drivers/[name]-[hash]",
    // What drivers load if it happens to be installed: native code, and clouds' credentials.
    external: [
      "pg-native",
      "kerberos",
      "snappy",
      "@mongodb-js/zstd",
      "mongodb-client-encryption",
      "@aws-sdk/*",
      "gcp-metadata",
      "@node-rs/*",
      "@opentelemetry/*",
    ],
  }),
  // Only a kubeconfig with a SOCKS proxy needs this, and it needs it synchronously.
  build({ ...common, entryPoints: ["socks-proxy-agent"], outfile: "dist/chunks/socks-proxy-agent.cjs" }),
]);
for (const folder of ["recipes", "presets"])
  await cp(`packages/mapper-recipe/${folder}`, `dist/${folder}`, { recursive: true });
