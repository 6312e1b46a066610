/** A test keeps this equal to the packages' version. The image has no package.json to read it from. */
export const VERSION = "0.3.0";
