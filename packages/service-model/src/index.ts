export { addressesOf, addressOf } from "./endpoints.js";
export { entriesFor, isAdministrator, needsDirectory, withEntriesFor, type Placement } from "./entries.js";
export { InvalidFacts, usesTls, type Endpoint, type EntryValue, type Facts, type TlsMode } from "./facts.js";
export { mountOf, TRUST_STORE, trustStoreOf } from "./mount.js";
export { parseUrl } from "./parse-url.js";
export {
  presetEntries,
  PresetFailure,
  presetFields,
  type Preset,
  type PresetEntries,
  type PresetPlacement,
} from "./presets.js";
export { readFacts, typeIn } from "./read-facts.js";
export { MODELLED_TYPES } from "./types/index.js";
