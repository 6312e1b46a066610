const { env } = process;

const logins = {
  async postgresql() {
    const { Pool } = await import("pg");
    return (await new Pool({ connectionString: env.DATABASE_URL }).query("SELECT current_user")).rows;
  },
  async mysql() {
    const { createPool } = await import("mysql2/promise");
    return (await createPool(env.DATABASE_URL).query("SELECT current_user"))[0];
  },
  async redis() {
    const { createClient } = await import("redis");
    const { Redis } = await import("ioredis");
    const client = await createClient({ url: env.REDIS_URL }).on("error", fail).connect();
    return [await client.aclWhoAmI(), await new Redis(env.REDIS_URL).on("error", fail).acl("WHOAMI")];
  },
  async mongodb() {
    const { MongoClient } = await import("mongodb");
    const client = new MongoClient(env.MONGODB_URI, { serverSelectionTimeoutMS: 5000 });
    return client.db().collection("items").countDocuments();
  },
  async rabbitmq() {
    const { connect } = await import("amqplib");
    return (await connect(env.AMQP_URL)).connection.serverProperties.product;
  },
  async opensearch() {
    const { Client } = await import("@opensearch-project/opensearch");
    return (await new Client({ node: env.OPENSEARCH_URL }).cluster.health()).body.status;
  },
  async s3() {
    const { S3 } = await import("@aws-sdk/client-s3");
    // This SDK has no variable for the style of address.
    return (await new S3({ forcePathStyle: true }).listObjectsV2({ Bucket: env.S3_BUCKET })).Name;
  },
};

function fail(error) {
  console.error(error);
  process.exit(1);
}

console.log("logged in:", await logins[process.argv[2]]().catch(fail));
process.exit(0);
