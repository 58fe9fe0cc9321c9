// A value that lives outside any component, and redraws those that read it.
import { useLayoutEffect, useState } from "./view.js";

export function shared(value) {
  const readers = new Set();
  return {
    get: () => value,
    set(next) {
      if (next === value) return;
      value = next;
      for (const reader of [...readers]) reader(value);
    },
    listen(reader) {
      readers.add(reader);
      return () => readers.delete(reader);
    },
    use() {
      const [, redraw] = useState(value);
      useLayoutEffect(() => this.listen(redraw), []);
      return value;
    },
  };
}

/** One that the browser keeps. Where it refuses storage, the value lasts as long as the page. */
export function stored(key) {
  const tolerantly = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const kept = shared(tolerantly((storage) => storage.getItem(key)));
  kept.listen((value) => tolerantly((storage) => (value ? storage.setItem(key, value) : storage.removeItem(key))));
  addEventListener("storage", (change) => change.key === key && kept.set(change.newValue));
  return kept;
}
