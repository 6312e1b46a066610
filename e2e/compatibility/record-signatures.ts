import { recordSignatures } from "./support/signatures.js";

// Run at a release, after `npm run build`, and keep the output in fixtures/signatures/.
process.stdout.write(recordSignatures(process.argv[2] ?? "."));
