/** The prefix of svcbind's own labels and annotations. */
export const PREFIX = "svcbind.service.binding";

/** The specification's label: on a ClusterRole, it grants the rules to the core. */
export const CONTROLLER_LABEL = "servicebinding.io/controller";

/** The field manager of every write. */
export const FIELD_MANAGER = "svcbind";

/** On a Lease: the name of the controller that it is for. */
export const LEASE_LABEL = `${PREFIX}/controller`;
