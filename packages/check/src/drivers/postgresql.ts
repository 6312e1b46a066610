import pg from "pg";
import { databaseRefused, loginRejected, StageFailed, tlsRequired } from "../login/failure.js";
import type { LogIn } from "./driver.js";

function understood(error: unknown, isEncrypted: boolean): unknown {
  if (!(error instanceof pg.DatabaseError)) return error;
  const { code = "", routine, message } = error;
  if (code === "28000" && routine === "ClientAuthentication") {
    if (!isEncrypted && message.includes("pg_hba.conf")) {
      const { cause, fix } = tlsRequired().failure;
      return new StageFailed("tls", `${cause}, or pg_hba.conf lacks this client`, fix);
    }
    const fix = "add a line to pg_hba.conf, or give the binding the client certificate that it asks for";
    return new StageFailed(
      "login",
      "the server's rules do not admit this account from here (28000)",
      fix,
      true,
    );
  }
  // PgBouncer gives one code to every refusal.
  if (code.startsWith("28") || (code === "08P01" && message.includes("authentication failed")))
    return loginRejected(code);
  return code === "3D000" || code === "42501" ? databaseRefused("database", code, true) : error;
}

export const logIn: LogIn = async ({ target, server, tls }) => {
  const client = new pg.Client({
    host: server.host,
    port: server.port,
    user: target.username,
    // As a function, so that the driver never looks in ~/.pgpass.
    password: () => target.password ?? "",
    database: target.database ?? target.username,
    options: target.settings.options,
    ssl: tls ?? false,
    application_name: "svcbind-check",
  });
  client.on("error", () => {});
  try {
    await client.connect();
    const { rows } = await client.query<{ account: string; version: string }>(
      "select session_user as account, current_setting('server_version') as version",
    );
    return { ...rows[0] };
  } catch (error) {
    throw understood(error, tls !== undefined);
  } finally {
    await client.end();
  }
};
