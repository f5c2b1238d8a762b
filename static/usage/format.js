/** @import { QuotaWindow } from "./types.js" */

/** @type {Record<string, Intl.NumberFormatOptions>} */
const FORMATS = {
  share: { style: "percent" },
  cost: { style: "currency", currency: "USD" },
  tokens: { notation: "compact", maximumSignificantDigits: 3 },
};

/** @param {"share" | "cost" | "tokens"} kind @param {number | null} value */
export const figure = (kind, value) => value?.toLocaleString("en-US", FORMATS[kind]) ?? "unknown";

/** @param {QuotaWindow} quota */
export const windowName = ({ window, minutes }) =>
  ({ five_hour: "5-hour", weekly: "weekly" })[window] ?? (minutes ? `${minutes}-min` : "quota");

/** @param {QuotaWindow} quota */
export const isHigh = ({ utilisation, stale }) => !stale && (utilisation ?? 0) >= 0.9;
