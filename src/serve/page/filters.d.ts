// The server makes `filters.js` from the table of filters.

/** Each filter's name, its label, and an example, which is empty if it takes no value. */
export const FILTERS: [string, string, string][];
