import { MongoClient, MongoServerError, MongoServerSelectionError, type AuthMechanism } from "mongodb";
import { formatAddress } from "../binding/target.js";
import { databaseRefused, loginRejected, StageFailed } from "../login/failure.js";
import type { LogIn } from "./driver.js";

const UNAUTHORIZED = 13;
// The second is Atlas's.
const REJECTIONS = [18, 8000];

function understood(error: unknown, hasAccount: boolean): unknown {
  if (error instanceof MongoServerError) {
    const code = Number(error.code);
    if (code === UNAUTHORIZED && hasAccount) return databaseRefused("database", "Unauthorized");
    if (code === UNAUTHORIZED || REJECTIONS.includes(code)) return loginRejected(error.codeName ?? code);
  }
  // A lone server that cannot be talked to is of an unknown type, and has no set.
  if (error instanceof MongoServerSelectionError && error.reason?.type.startsWith("ReplicaSet")) {
    const fix = "check the replica set's name, and that its members' own addresses can be reached from here";
    return new StageFailed("connection", "the replica set has no primary within reach", fix);
  }
  return error;
}

export const logIn: LogIn = async ({ target, tls, patienceMs }) => {
  const { username, password, database, settings, srvName } = target;
  const seeds = srvName
    ? `mongodb+srv://${srvName}`
    : `mongodb://${target.addresses.map(formatAddress).join()}`;
  // Each member of a set is verified under its own name.
  const { servername: _, ...secure } = tls ?? {};
  const options = {
    ...secure,
    tls: tls !== undefined,
    auth: username === undefined ? undefined : { username, password },
    authSource: settings.authSource,
    authMechanism: settings.mechanism as AuthMechanism | undefined,
    replicaSet: settings.replicaSet,
    directConnection: settings.directConnection === "true" || undefined,
    serverSelectionTimeoutMS: patienceMs,
    retryReads: false,
    maxPoolSize: 1,
  };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const client = new MongoClient(`${seeds}/${encodeURIComponent(database ?? "")}`, Object.fromEntries(given));
  try {
    await client.connect();
    // Any account may ask these, and a client with none may not.
    const list = database
      ? { listCollections: 1, nameOnly: true, authorizedCollections: true }
      : { listDatabases: 1, nameOnly: true, authorizedDatabases: true };
    await client.db(database ?? "admin").command(list);
    const { version } = await client.db("admin").command({ buildInfo: 1 });
    return { version: String(version) };
  } catch (error) {
    throw understood(error, username !== undefined || settings.mechanism !== undefined);
  } finally {
    await client.close();
  }
};
