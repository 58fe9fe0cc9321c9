// Keeping a route's answer fresh. However fast events come, a route has one request in flight, and a rest after it.
import { call, pathOf } from "./api.js";
import { shared } from "./shared.js";
import { useEffect, useState } from "./view.js";

const IDLE_MS = 4000; // some things change with no event: a worker stops, or a Golem is made elsewhere
const REST_FACTOR = 3; // a slow server is left alone for this many times what its answer took
const changes = shared(0);

export const noteChange = () => changes.set(changes.get() + 1);
document.addEventListener("visibilitychange", noteChange);

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function changeSince(seen, atMostMs) {
  return new Promise((resolve) => {
    if (changes.get() !== seen) return resolve();
    const timer = setTimeout(finish, atMostMs);
    const forget = changes.listen(finish);
    function finish() {
      clearTimeout(timer);
      forget();
      resolve();
    }
  });
}

export const ONCE = { until: () => true };

/**
 * Gives {data, error}; with no route, neither. It stops asking once `until(data)`, and waits while `held()`.
 * With `keep`, the answer to the last question stays until the new one has its own.
 */
export function useRoute(route, query, { restMs = 2000, keep = false, until, held } = {}) {
  const path = route && pathOf(route, query);
  const [got, setGot] = useState({});
  useEffect(() => {
    let wanted = Boolean(path);
    (async () => {
      let last;
      while (wanted) {
        const [seen, began] = [changes.get(), performance.now()];
        const { data, error } = last && (document.hidden || held?.()) ? {} : await settled(call("GET", path));
        if (!wanted) return;
        const text = JSON.stringify(error?.message ?? data);
        if (text !== undefined && text !== last) {
          last = text;
          setGot((old) => ({ path, error, data: data ?? (old.path === path ? old.data : undefined) }));
        }
        if (data && until?.(data)) return;
        await sleep(Math.max(restMs, error?.waitMs ?? 0, REST_FACTOR * (performance.now() - began)));
        await changeSince(seen, IDLE_MS - restMs);
      }
    })();
    return () => (wanted = false);
  }, [path]);
  return got.path === path || keep ? got : {};
}

const settled = (promise) =>
  promise.then(
    (data) => ({ data }),
    (error) => ({ error }),
  );

/** For a button or form: `run(work)` does it once at a time, and keeps its failure for showing. */
export function useAction() {
  const [state, setState] = useState({});
  async function run(work) {
    if (state.busy) return;
    setState({ busy: true });
    const { error } = await settled(work());
    setState({ error });
    noteChange();
  }
  return { ...state, run };
}
