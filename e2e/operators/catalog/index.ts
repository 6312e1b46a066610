import type { Operator } from "../operator.js";
import { mongodbCommunity, perconaMongodb } from "./mongodb.js";
import { mariadb, perconaXtradb } from "./mysql.js";
import { cassOperator, clickhouse, elasticsearch, externalSecrets } from "./others.js";
import { cloudnativePg, zalandoPostgres } from "./postgresql.js";
import { rabbitmq, rabbitmqUser } from "./rabbitmq.js";

/** By the name of the recipe. */
export const OPERATORS: Record<string, Operator> = {
  "cloudnative-pg": cloudnativePg,
  "zalando-postgres": zalandoPostgres,
  mariadb,
  "percona-xtradb": perconaXtradb,
  "mongodb-community": mongodbCommunity,
  "percona-mongodb": perconaMongodb,
  rabbitmq,
  "rabbitmq-user": rabbitmqUser,
  "cass-operator": cassOperator,
  clickhouse,
  elasticsearch,
  "external-secrets": externalSecrets,
};
