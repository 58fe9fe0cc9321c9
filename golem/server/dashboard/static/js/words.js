// The plain words for what the routes name in the domain's. A test holds them to the command line's.
import { dollars } from "./format.js";

export const CAUSES = {
  credit_exhaustion: "its credit ran out",
  epistemic_senescence: "its forecasts stayed worse than chance",
  stochastic: "old age",
  owner_destroy: "its owner destroyed it",
  owner_kill: "its owner killed it",
  provisioning_failed: "it could not be set up",
  data_ended: "the candles ran out",
};

export const LIFECYCLES = {
  provisioning: ["Being set up", "golem"],
  active: ["Active", "gain"],
  dreaming: ["Dreaming", "dream"],
  paused: ["Paused", "warn"],
  terminal: ["Dying", "loss"],
  dead: ["Dead", ""],
  unattended: ["No worker is running", "warn"],
};

export const MORTALITY = {
  seamless: "Each Golem hands its positions to a successor; a death sells nothing.",
  strict: "A weak Golem stops buying, and each death sells everything.",
  immortal: "The clocks run, but only you can end it.",
  off: "Mortality is off: the strategy alone, with no stops or limits.",
};

export const STATUSES = {
  promoted: ["Proved", "gain"],
  validated: ["Validated", "golem"],
  staged: ["On trial", ""],
  waiting: ["Waiting for a trial", ""],
  quarantined: ["Held back", "warn"],
  refuted: ["Refuted", "loss"],
  deleted: ["Deleted by you", ""],
};

const percent = (part) => `${Number((100 * part).toPrecision(3))}%`;
const LIMITS = {
  stop_loss_pct: (part) => `stop-loss at most ${percent(part)}`,
  max_position_share: (part) => `position ${percent(part)} of capital`,
  daily_loss_pct: (part) => `daily loss ${percent(part)}`,
  max_drawdown_pct: (part) => `24-hour drawdown ${percent(part)}`,
  lineage_loss_pct: (part) => `total loss ${percent(part)}`,
  max_slippage_pct: (part) => `slippage ${percent(part)}`,
  max_impermanent_loss_pct: (part) => `impermanent loss ${percent(part)}`,
  max_position_usd: (usd) => `${dollars(usd)} a position`,
  max_trade_usd: (usd) => `${dollars(usd)} a trade`,
  max_daily_usd: (usd) => `${dollars(usd)} a day`,
  max_daily_navs: (times) => `${times} times the capital a day`,
  max_trades_per_day: (count) => `${count} trades a day`,
  max_rebalances_per_day: (count) => `${count} rebalances a day`,
  min_rebalance_hours: (hours) => `${hours} h between rebalances`,
};

export function limitsText(limits) {
  const set = Object.entries(limits).filter(([, value]) => value !== null);
  return set.map(([name, value]) => LIMITS[name]?.(value) ?? `${name} ${value}`).join(", ") || "none";
}

export const settingsText = (values) =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
