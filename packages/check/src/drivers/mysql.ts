import { isIP } from "node:net";
import { createConnection, type RowDataPacket, type SslOptions } from "mysql2/promise";
import { databaseRefused, loginRejected, tlsRequired } from "../login/failure.js";
import type { LogIn } from "./driver.js";

// Denied, with a password or without; expired, in two ways; locked, in MySQL's two ways and MariaDB's two.
const REJECTIONS = [1045, 1698, 1820, 1862, 3118, 3955, 4150, 4151];
const NO_SUCH_DATABASE = [1044, 1049];
const INSECURE_TRANSPORT = 3159;

function understood(error: unknown, isEncrypted: boolean): unknown {
  const { errno = 0 } = error as { errno?: number };
  if (errno === INSECURE_TRANSPORT) return tlsRequired();
  if (NO_SUCH_DATABASE.includes(errno)) return databaseRefused("database", `error ${errno}`, true);
  if (!REJECTIONS.includes(errno)) return error;
  return loginRejected(
    `error ${errno}${isEncrypted ? "" : ", which MariaDB also gives when it requires TLS"}`,
  );
}

export const logIn: LogIn = async ({ target, server: { host, port }, tls }) => {
  // The driver cannot match a certificate to an IP address. The TLS stage has done that.
  const verifyIdentity = target.tls.mode === "verify-full" && !isIP(host);
  try {
    const connection = await createConnection({
      host,
      port,
      user: target.username,
      password: target.password,
      database: target.database,
      ssl: tls && { ...(tls as SslOptions), verifyIdentity },
      flags: ["-LOCAL_FILES"],
    });
    try {
      const [rows] = await connection.query<(RowDataPacket & { version: string })[]>(
        "select version() as version",
      );
      return { version: rows[0]?.version };
    } finally {
      await connection.end();
    }
  } catch (error) {
    throw understood(error, tls !== undefined);
  }
};
