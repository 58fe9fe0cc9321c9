// Numbers and times, as the command line writes them. Every time is UTC, and a replay's is its market's.
const number = (options) => new Intl.NumberFormat("en-US", options).format;
const cents = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const minus = (write) => (value) => (value == null ? "–" : write(value).replace("-", "−"));
const usd = { style: "currency", currency: "USD" };

export const dollars = minus(number({ ...usd, signDisplay: "negative" }));
export const signedDollars = minus(number({ ...usd, signDisplay: "exceptZero" }));
export const signedPercent = minus((value) => `${signed(value)}%`);
export const signed = minus(number({ ...cents, signDisplay: "exceptZero" }));
export const share = minus(number({ style: "percent" }));
export const whole = minus(number({ maximumFractionDigits: 0 }));
const [toCents, toSixDigits] = [number(cents), number({ maximumSignificantDigits: 6 })];
export const figure = minus((value) => (value >= 1000 ? toCents : toSixDigits)(value));
const brief = number({ maximumSignificantDigits: 3 });
export const evidence = (value) => (value > 1e6 ? "over a million" : value >= 100 ? whole(value) : brief(value));

export const toneOf = (value) => (value >= 0.005 ? "gain" : value <= -0.005 ? "loss" : "");
export const count = (many, noun) => `${whole(many)} ${noun}${many === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** From ISO text or Unix milliseconds. */
export const when = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");
export const seconds = (time) => Math.floor(new Date(time).getTime() / 1000);

export function duration(totalS) {
  const [unit, size] = [
    ["day", 86_400],
    ["hour", 3600],
  ].find(([, each]) => totalS >= 2 * each || totalS === each) ?? ["minute", 60];
  return count(Math.round(totalS / size), unit);
}
