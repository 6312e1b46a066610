import { lookup, resolveSrv } from "node:dns/promises";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Address, TlsSettings } from "../binding/target.js";
import { by } from "./deadline.js";
import { codeOf, StageFailed } from "./failure.js";
import type { StartTls } from "./start-tls.js";
import { noTls, tlsFailure, tlsOptions } from "./tls.js";

/** A server that passed the stages before the login. */
export interface Reached extends Address {
  ip: string;
  /** Absent from a connection in plain text. */
  certificateEnds?: Date;
}

const POLICY_FIX = "look for a NetworkPolicy, mesh or firewall in between, and check that the server runs";

async function resolving<T>(work: Promise<T>, deadline: number): Promise<T> {
  const silent = (): StageFailed =>
    new StageFailed("name", "no name server answers", "check that NetworkPolicies allow DNS, on port 53");
  try {
    return await by(deadline, work, silent);
  } catch (error) {
    if (error instanceof StageFailed) throw error;
    const cause = `the host's name does not resolve (${codeOf(error)})`;
    const fix = "correct the host; a Service's name resolves only inside its cluster, where DNS is allowed";
    throw new StageFailed("name", cause, fix);
  }
}

/** The servers behind a name of the kind that `mongodb+srv://` has. */
export async function seedsOf(name: string, deadline: number): Promise<Address[]> {
  const records = await resolving(resolveSrv(`_mongodb._tcp.${name}`), deadline);
  return records.map(({ name: host, port }) => ({ host, port }));
}

async function connected(socket: Socket, deadline: number): Promise<void> {
  try {
    await by(
      deadline,
      once(socket, "connect"),
      () => new StageFailed("connection", "nothing answers", POLICY_FIX),
    );
  } catch (error) {
    if (error instanceof StageFailed) throw error;
    const code = codeOf(error);
    if (code !== "ECONNREFUSED")
      throw new StageFailed("connection", `there is no way there (${code})`, POLICY_FIX);
    const fix = "check the port, that the server runs, and that its Service has endpoints";
    throw new StageFailed("connection", "the connection is refused", fix);
  }
}

async function offersTls(socket: Socket, startTls: StartTls, deadline: number): Promise<boolean> {
  const fix = "check the port, and that the server behind any proxy or mesh is up";
  const mute = (): StageFailed => new StageFailed("connection", "the port is open, and nothing answers", fix);
  try {
    return await by(deadline, startTls(socket), mute);
  } catch (error) {
    if (error instanceof StageFailed) throw error;
    throw new StageFailed("connection", `the connection is cut (${codeOf(error)})`, fix);
  }
}

async function handshake(socket: Socket, host: string, tls: TlsSettings, deadline: number): Promise<Date> {
  const fix = "check that the server speaks TLS on this port";
  try {
    const secure = connectTls({ socket, host, ...tlsOptions(tls, host) }).on("error", () => {});
    await by(
      deadline,
      once(secure, "secureConnect"),
      () => new StageFailed("tls", "the handshake gets no answer", fix),
    );
    const ends = new Date(secure.getPeerCertificate().valid_to);
    secure.destroy();
    return ends;
  } catch (error) {
    throw error instanceof StageFailed ? error : tlsFailure(error, tls);
  }
}

/**
 * Name, connection and TLS, with no driver and no credentials but a client certificate. Drivers blur these
 * three into one error, and few of them show the server's certificate. Throws StageFailed.
 */
export async function reach(
  { host, port }: Address,
  tls: TlsSettings,
  startTls: StartTls | undefined,
  deadline: number,
): Promise<Reached> {
  const found = await resolving(lookup(host, { all: true }), deadline);
  const socket = connect({ host, port, autoSelectFamily: true, lookup: (_, __, give) => give(null, found) });
  socket.on("error", () => {});
  try {
    await connected(socket, deadline);
    const reached = { host, port, ip: socket.remoteAddress ?? host };
    if (tls.mode === "off") return reached;
    if (startTls && !(await offersTls(socket, startTls, deadline))) {
      if (tls.mode === "prefer") return reached;
      throw noTls();
    }
    return { ...reached, certificateEnds: await handshake(socket, host, tls, deadline) };
  } finally {
    socket.destroy();
  }
}
