// On a chain: whose account the money is in, and the gas that pays for each transaction.
import { dollars, figure } from "../format.js";
import { Card, Facts } from "../parts/basics.js";
import { isReal } from "../parts/labels.js";
import { html } from "../view.js";

const CUSTODY = {
  delegation: "Your own account, under a delegation. Revoking it ends the Golem.",
  embedded: "A wallet made for this lineage, swept to you at its end.",
  local_key: "The account of your keystore.",
};

const address = (text) => text && html`<span class="address">${text}</span>`;

export function Wallet({ snapshot: { identity: who, performance: money, economic: { gas } } }) {
  if (!gas) return null;
  const worth = gas.tank_usdc === null ? "" : ` (${dollars(gas.tank_usdc)})`;
  const aside = Object.entries(money.aside).map(([asset, amount]) => `${figure(amount)} ${asset}`);
  const chain = html`<span class="soft small">${who.chains[0]}, chain ${who.chain_id}</span>`;
  return html`
    <${Card} title="Wallet" kind=${isReal(who) ? "real" : ""} aside=${chain}>
      <${Facts} rows=${[
        ["Account", address(who.wallet_address)],
        ["Custody", CUSTODY[who.custody]],
        ["Owner", who.owner_address !== who.wallet_address && address(who.owner_address)],
        ["Also there", aside.length > 0 && `${aside.join(" and ")}, which it leaves alone`],
        ["Gas tank", gas.tank_eth !== null && `${figure(gas.tank_eth)} ETH${worth}`],
        ["Gas spent", `${dollars(gas.spent_usdc)} of ${gas.real_money ? "real" : "play"} money`],
        ["ERC-8004 id", who.erc8004_id !== null && String(who.erc8004_id)],
      ]} />
    <//>`;
}
