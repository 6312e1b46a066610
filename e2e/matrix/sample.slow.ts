import { useCluster } from "../support/index.js";
import { describeMatrix } from "./support/suite.js";

// The part of the matrix that installs and runs quickly. `npm run matrix` runs it all.
const SAMPLE: Record<string, string[]> = {
  postgresql: ["psql", "psql-uri", "node", "django", "laravel"],
  valkey: ["node", "django", "laravel"],
  minio: ["boto3"],
};

describeMatrix(
  useCluster({ controllers: ["core", "recipe"] }),
  (service, application) => SAMPLE[service]?.includes(application) ?? false,
);
