// The live events of one lineage. They say when to look again; what is drawn always comes from a route.
import { pathOf } from "./api.js";
import { noteChange } from "./loading.js";
import { token } from "./session.js";
import { shared } from "./shared.js";
import { useEffect } from "./view.js";

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;
const HOPELESS = [4401, 4404, 4422];
export const streaming = shared(false);

export function useStream(name) {
  useEffect(() => {
    if (!name) return;
    let socket, timer;
    let retryMs = FIRST_RETRY_MS;
    function connect() {
      socket = new WebSocket(location.origin.replace("http", "ws") + pathOf("/api/v1/ws", { golem_id: name }));
      socket.onopen = () => socket.send(JSON.stringify({ type: "subscribe", token: token.get(), batch: true }));
      socket.onmessage = ({ data }) => {
        if (!streaming.get() && [JSON.parse(data)].flat()[0].type === "snapshot") {
          retryMs = FIRST_RETRY_MS;
          streaming.set(true);
        }
        noteChange();
      };
      socket.onclose = ({ code }) => {
        streaming.set(false);
        noteChange();
        if (!HOPELESS.includes(code)) timer = setTimeout(connect, retryMs);
        retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
      };
    }
    connect();
    return () => {
      clearTimeout(timer);
      streaming.set(false);
      socket.onmessage = socket.onclose = null;
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
      else socket.close();
    };
  }, [name]);
}
