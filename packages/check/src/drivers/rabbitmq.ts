import { connect, credentials } from "amqplib";
import { databaseRefused, loginRejected } from "../login/failure.js";
import type { LogIn } from "./driver.js";

/** The driver gives no codes during the handshake, only the names of the protocol's frames in its text. */
function understood(error: unknown): unknown {
  const text = error instanceof Error ? error.message : "";
  if (text.includes("ACCESS-REFUSED")) return loginRejected("ACCESS_REFUSED");
  return text.includes("ConnectionOpenOk") ? databaseRefused("virtual host", "NOT_ALLOWED", true) : error;
}

export const logIn: LogIn = async ({ target: { username, password, database }, server, tls }) => {
  const byCertificate = password === undefined && tls?.cert !== undefined;
  try {
    const model = await connect(
      {
        protocol: tls ? "amqps" : "amqp",
        hostname: server.host,
        port: server.port,
        username,
        password,
        vhost: encodeURIComponent(database ?? "/"),
      },
      { ...tls, ...(byCertificate && { credentials: credentials.external() }) },
    );
    model.on("error", () => {});
    const { version } = model.connection.serverProperties;
    await model.close();
    return { version };
  } catch (error) {
    throw understood(error);
  }
};
