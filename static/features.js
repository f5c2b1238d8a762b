/**
 * The optional parts of the app, one line each: `() => import("./alerts/feature.js"),`
 * Each is loaded once the device is paired, and plugs itself in through core/registry.js.
 * @type {(() => Promise<unknown>)[]}
 */
export const features = [
  () => import("./usage/feature.js"),
  () => import("./sessions/feature.js"),
  () => import("./uploads/feature.js"),
  () => import("./receipts/feature.js"),
  () => import("./alerts/feature.js"),
  () => import("./board/feature.js"),
];
