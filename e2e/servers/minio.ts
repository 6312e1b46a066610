import { mkdir } from "node:fs/promises";
import { readFileSync } from "node:fs";
import { fromConda } from "./cache.js";
import { run } from "./run.js";
import { DATABASE, USERNAME, type ServerKind } from "./server.js";

export const minio: ServerKind = {
  type: "s3",
  title: "MinIO 2025-01-20",
  install: () => fromConda("minio", ["minio-server==2025.01.20.14.49.07"]),

  async start({ port, password, tls, pem, path, write, launch }) {
    await mkdir(path(`data/${DATABASE}`), { recursive: true });
    if (tls) {
      await write("public.crt", readFileSync(pem.cert, "utf8"));
      await write("private.key", readFileSync(pem.key, "utf8"));
    }
    const server = launch(
      "minio",
      ["server", `--address=127.0.0.1:${port}`, `--certs-dir=${path(".")}`, path("data")],
      {
        MINIO_ROOT_USER: USERNAME,
        MINIO_ROOT_PASSWORD: password,
        MINIO_UPDATE: "off",
        MINIO_BROWSER: "off",
        MINIO_CALLHOME_ENABLE: "off",
      },
    );
    const health = `${tls ? "https" : "http"}://127.0.0.1:${port}/minio/health/cluster`;
    await server.until(() => run("curl", ["--fail", "--insecure", health]).then(() => true));
  },
};
