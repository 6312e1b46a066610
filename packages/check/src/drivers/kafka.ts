import { connect } from "node:net";
import { connect as connectTls } from "node:tls";
import kafkajs, { type SASLOptions } from "kafkajs";
import { loginRejected, StageFailed } from "../login/failure.js";
import type { LogIn } from "./driver.js";

function understood(error: unknown): unknown {
  for (let link = error; link instanceof Error; link = link.cause) {
    if ((link as { type?: string }).type === "UNSUPPORTED_SASL_MECHANISM") {
      const fix = "give the binding the mechanism of this listener";
      return new StageFailed("login", "the broker does not offer the binding's SASL mechanism", fix, true);
    }
    // The driver wraps whatever ends the exchange in this error, a lost connection too.
    if (
      link.name === "KafkaJSSASLAuthenticationError" &&
      !/Connection (error|timeout)|timed out|Closed connection/.test(link.message)
    )
      return loginRejected("SASL_AUTHENTICATION_FAILED");
  }
  return error;
}

export const logIn: LogIn = async ({ target: { username, password, settings }, server, tls, patienceMs }) => {
  const mechanism = settings.mechanism?.toLowerCase() ?? "plain";
  const { host, port } = server;
  const retry = { retries: 0 };
  const admin = new kafkajs.Kafka({
    clientId: "svcbind-check",
    // The driver splits an address at its first colon, so the socket is made here.
    brokers: ["bootstrap:9092"],
    socketFactory: ({ onConnect }) =>
      tls ? connectTls({ ...tls, host, port }, onConnect) : connect({ host, port }, onConnect),
    sasl: password === undefined ? undefined : ({ mechanism, username, password } as SASLOptions),
    connectionTimeout: patienceMs,
    authenticationTimeout: patienceMs,
    logLevel: kafkajs.logLevel.NOTHING,
    retry,
  }).admin({ retry });
  try {
    await admin.connect();
    const { brokers } = await admin.describeCluster();
    return { advertised: brokers };
  } catch (error) {
    throw understood(error);
  } finally {
    await admin.disconnect();
  }
};
