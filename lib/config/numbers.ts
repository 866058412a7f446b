/** Returns whether a decimal number is too long or too large for JavaScript to write it back with the same digits. */
export function losesDigits(written: string): boolean {
  const [, whole = "", fraction = "", exponent] = /^[-+]?0*(\d*)(?:\.(\d*[1-9])?0*)?([eE].*)?$/.exec(written) ?? [];
  const value = Math.abs(Number(written));
  const digitsOf = (text: string): string => text.replace(/e.*|\./g, "").replace(/^0+|(?<=[1-9])0+$/g, "");
  if (!Number.isFinite(value) || digitsOf(String(value)) !== digitsOf(whole + fraction)) return true;
  // From 22 digits on, JavaScript writes an exponent.
  return !exponent && whole.length > 21;
}

export const LONG_NUMBER = "has more digits than a number keeps; put it in quotes to pass it as text, or round it";

/** Returns the warning for a whole number that is written with a leading zero. */
export function leadingZeroMessage(written: string): string {
  const octal = /^-?[0-7]+$/.test(written) ? parseInt(written, 8) : Number(written);
  const asOctal = octal === Number(written) ? "" : `${octal} for the octal number, `;
  return `${written} is read as the decimal ${Number(written)}; write ${asOctal}"${written}" for text, or drop the zero`;
}
