// Formats figures as the text reports do, with three significant digits and
// units in powers of 1000.

/** @param {number} value */
export function numberText(value) {
  if (value > 0 && value < 0.005) return '<0.01';
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/**
 * @param {number|null} amount
 * @param {string[]} units
 */
export function scaledText(amount, units) {
  if (amount === null) return '–';
  let unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.length; ++unit) amount /= 1000;
  return `${unit ? numberText(amount) : Math.round(amount)}\u00a0${
      units[unit]}`;
}

/** @param {number|null} ns */
export function timeText(ns, isEstimate = false) {
  return (isEstimate && ns !== null ? '~' : '') +
      scaledText(ns, ['ns', 'µs', 'ms', 's']);
}

/** @param {number|null} bytes */
export function bytesText(bytes) {
  return scaledText(bytes, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);
}

/** @param {number} count */
export function countText(count) {
  return count.toLocaleString('en');
}

/**
 * @param {number} count
 * @param {string} one
 */
export function countOf(count, one, many = `${one}s`) {
  return `${countText(count)} ${count === 1 ? one : many}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percentText(part, whole) {
  if (!whole) return '–';
  const percent = 100 * part / whole;
  return part && percent < 0.05 ? '<0.1%' : `${percent.toFixed(1)}%`;
}

/**
 * Formats a time in the run, with enough digits to distinguish times that are
 * `step` ns apart.
 * @param {number} ns
 * @param {number} step
 */
export function momentText(ns, step) {
  const [size, unit] = step >= 1e8 ? [1e9, 's'] : [1e6, 'ms'];
  const digits =
      Math.min(6, Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)));
  return `${(ns / size).toLocaleString('en', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits
  })} ${unit}`;
}

/**
 * Replaces "us" with "µs" in the analyzer's text, to match the page.
 * @param {string} text
 */
export function withMicro(text) {
  return text.replace(/(\d) us\b/g, '$1 µs');
}

/** @param {string} text */
export function sentence(text) {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/**
 * @template T
 * @param {T[]} list
 * @param {(item: T) => number|null} figure
 */
export function sumOf(list, figure) {
  return list.reduce((sum, item) => sum + (figure(item) || 0), 0);
}

/**
 * @template T
 * @param {T[]} list
 * @param {(item: T) => number|null} figure
 */
export function mostOf(list, figure) {
  return list.reduce((most, item) => Math.max(most, figure(item) || 0), 0);
}
