// The house colours of every screen, in cards and terminal alike. styles/tokens.css repeats the first two.

export const BACKGROUND = "#16150f";
export const FOREGROUND = "#e4dfd0";

/** Black, red, green, yellow, blue, magenta, cyan and white; then their bright forms. */
export const ANSI = [
  "#2b2920", "#e8776a", "#93c47d", "#e2bd6b", "#7fa9dd", "#c996cf", "#7cc4bc", "#d5d0c0",
  "#8a8573", "#f5968a", "#aedb99", "#f2d48b", "#a0c2ee", "#dfb2e4", "#9cdcd4", "#faf7ee",
];

/** @param {number | string} colour One of the terminal's 256, or "#rrggbb". */
export function cssColour(colour) {
  if (typeof colour === "string") return colour;
  if (colour < 16) return ANSI[colour];
  const levels =
    colour > 231
      ? Array(3).fill(8 + (colour - 232) * 10)
      : [36, 6, 1].map((step) => Math.floor((colour - 16) / step) % 6).map((level) => level && 55 + level * 40);
  return `rgb(${levels})`;
}
