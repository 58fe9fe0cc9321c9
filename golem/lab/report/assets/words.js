// The page's data, and how its numbers and times are written. Text only ever enters the page as text.
const data = JSON.parse(document.getElementById("data").textContent);

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const numberFormat = (options) => new Intl.NumberFormat("en-US", options).format;
const cents = numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const precise = numberFormat({ maximumSignificantDigits: 6 });
const brief = numberFormat({ notation: "compact", maximumSignificantDigits: 5 });
const dollars = (amount) => `${amount < 0 ? "-" : ""}$${cents(Math.abs(amount))}`;
const figure = (number) => (number >= 100 ? cents(number) : precise(number));
const percent = (number) => `${number >= 0.005 ? "+" : ""}${cents(Math.abs(number) < 0.005 ? 0 : number)}%`;
const when = (timeS) => new Date(timeS * 1000).toISOString().slice(0, 16).replace("T", " ");

function duration(spanS) {
  if (spanS >= 2 * 86400) return `${(spanS / 86400).toFixed(1)} d`;
  return spanS >= 3600 ? `${+(spanS / 3600).toFixed(1)} h` : `${Math.round(spanS / 60)} min`;
}
