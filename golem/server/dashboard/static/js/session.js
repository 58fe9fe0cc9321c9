// The token, and what it allows.
import { shared, stored } from "./shared.js";

export const token = stored("golem.token");
export const signedOutBecause = shared("");

/** Only for choosing what to draw. The server decides what a token may do. */
export const mayCommand = () => token.get()?.startsWith("golem_owner_") ?? false;

export function signIn(secret) {
  const fits = /^golem_[\w-]+$/.test(secret);
  signedOutBecause.set(fits ? "" : "That is not a token. One starts with golem_owner_ or golem_read_.");
  if (fits) token.set(secret);
}

export function signOut(because = "") {
  signedOutBecause.set(because);
  token.set(null);
}

export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  const secret = location.hash.slice("#token=".length);
  history.replaceState(null, "", "/#/");
  signIn(secret);
}
