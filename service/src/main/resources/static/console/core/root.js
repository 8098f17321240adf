// Finds the service's base URL. A proxy may serve it under a path prefix, and these scripts are then under that too.

export const ROOT = new URL("../..", import.meta.url);

/**
 * The URL of a route such as `v1/ops`, or of an `href` that the service gave.
 *
 * @type {(path: string) => string}
 */
export const urlOf = (path) => new URL(path, ROOT).href;
