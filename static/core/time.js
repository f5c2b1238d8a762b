/** A short length of time: "40s", "12m", "3h", "2d". @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

/** @param {number} moment In epoch milliseconds. */
export const age = (moment) => duration((Date.now() - moment) / 1000);
