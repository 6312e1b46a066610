import { cassandra } from "./cassandra.js";
import { artemis, infinispan, oracle, sqlserver } from "./java.js";
import { kafka } from "./kafka.js";
import type { ServiceModel } from "./model.js";
import { mongodb } from "./mongodb.js";
import { mysql } from "./mysql.js";
import { postgresql } from "./postgresql.js";
import { rabbitmq } from "./rabbitmq.js";
import { redis } from "./redis.js";
import { clickhouse, elasticsearch, s3 } from "./web.js";

const MODELS = new Map(
  Object.entries({
    postgresql,
    mysql,
    mongodb,
    redis,
    rabbitmq,
    kafka,
    cassandra,
    elasticsearch,
    opensearch: elasticsearch,
    s3,
    clickhouse,
    sqlserver,
    oracle,
    infinispan,
    artemis,
  }),
);

export const MODELLED_TYPES: readonly string[] = [...MODELS.keys()];

export const modelOf = (type: string): ServiceModel | undefined => MODELS.get(type);
