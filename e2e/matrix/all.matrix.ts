import { useCluster } from "../support/index.js";
import { describeMatrix } from "./support/suite.js";

describeMatrix(useCluster({ controllers: ["core", "recipe"] }), () => true);
