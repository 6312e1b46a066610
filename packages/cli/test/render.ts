import { runWith } from "../../render/test/support.js";
import { loadMappers } from "../src/mappers.js";

export * from "../../render/test/support.js";

/** Runs `svcbind render` in this process, with every mapper of the catalog. */
export const run = runWith.bind(undefined, loadMappers);
