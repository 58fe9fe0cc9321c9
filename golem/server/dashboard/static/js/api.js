// Calling the owner's routes.
import { signOut, token } from "./session.js";
import { shared } from "./shared.js";

const PATIENCE_MS = 20_000;
export const reachable = shared(true);

export class Refusal extends Error {
  constructor(code, message, waitMs = 0) {
    super(message);
    Object.assign(this, { code, waitMs });
  }
}

export function pathOf(route, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return pairs.length ? `${route}?${new URLSearchParams(pairs)}` : route;
}

export async function call(method, path, body, patienceMs = PATIENCE_MS) {
  const secret = token.get();
  const headers = { Authorization: `Bearer ${secret}`, ...(body && { "Content-Type": "application/json" }) };
  let response, reply;
  try {
    const signal = AbortSignal.timeout(patienceMs);
    response = await fetch(`/api/v1${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
    reply = await response.json();
  } catch {
    reachable.set(false);
    throw new Refusal("UNREACHABLE", "The server did not answer.");
  }
  reachable.set(true);
  if (reply.ok) return reply.data;
  if (response.status === 401 && secret === token.get()) signOut("That token is unknown here, or was revoked.");
  throw new Refusal(reply.error.code, reply.error.message, 1000 * Number(response.headers.get("Retry-After")));
}

/** crypto.randomUUID is missing from a page served over plain HTTP to another machine. */
export const requestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
