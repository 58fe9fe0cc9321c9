// Where in the dashboard the reader is. It is all in the fragment, so the server has one page to serve.
import { takeTokenFromAddress } from "./session.js";
import { shared } from "./shared.js";

function read() {
  takeTokenFromAddress();
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return ["unreadable"];
  }
}

export const address = shared(read());
addEventListener("hashchange", () => address.set(read()));

export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
export const go = (...parts) => location.assign(link(...parts));
