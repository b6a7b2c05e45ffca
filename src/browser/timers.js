// Runs before the page's own scripts, and notes their timers: one that is due soon may bring text.
(() => {
  const pending = new Map(); // id -> { wait, due, routine }
  const idleRuns = new Map(); // routine -> how often it has run since the text last changed
  const now = performance.now.bind(performance);
  const source = Function.prototype.call.bind(Function.prototype.toString);
  const frameCount = Object.getOwnPropertyDescriptor(globalThis, "length").get.bind(globalThis);
  const ASK = Symbol.for("nextTimer");
  const MAX_IDLE_RUNS = 3;
  const SLOW_MS = 400; // three runs of so slow a heartbeat would be a long wait
  let lastFingerprint;

  function recording(repeats) {
    return {
      apply(schedule, _self, [callback, delay, ...rest]) {
        if (typeof callback !== "function") return schedule(callback, delay, ...rest);
        const wait = Math.max(0, Number(delay) || 0);
        const timer = { wait, due: now() + wait, routine: `${wait} ${source(callback).slice(0, 200)}` };
        const run = function (...values) {
          if (repeats) timer.due = now() + wait;
          else pending.delete(id);
          idleRuns.set(timer.routine, (idleRuns.get(timer.routine) ?? 0) + 1);
          return callback.apply(this, values);
        };
        const id = schedule(run, wait, ...rest);
        pending.set(id, timer);
        return id;
      },
    };
  }

  const clearing = {
    apply(clear, _self, [id]) {
      pending.delete(id);
      return clear(id);
    },
  };

  globalThis.setTimeout = new Proxy(setTimeout, recording(false));
  globalThis.setInterval = new Proxy(setInterval, recording(true));
  globalThis.clearTimeout = new Proxy(clearTimeout, clearing);
  globalThis.clearInterval = new Proxy(clearInterval, clearing);

  // Milliseconds until the next timer, or null. A routine that keeps running to no effect is a
  // heartbeat and doesn't count, unless the page is `waiting` for something.
  function nextTimer(fingerprint, waiting) {
    if (fingerprint !== lastFingerprint) idleRuns.clear();
    lastFingerprint = fingerprint;
    let soonest = Infinity;
    for (const { wait, due, routine } of pending.values()) {
      if (waiting || (idleRuns.get(routine) ?? 0) < (wait < SLOW_MS ? MAX_IDLE_RUNS : 1)) {
        soonest = Math.min(soonest, Math.max(0, due - now()));
      }
    }
    for (let index = 0; index < frameCount(); index++) {
      try {
        soonest = Math.min(soonest, globalThis[index][ASK](fingerprint, waiting) ?? Infinity);
      } catch {
        // A frame of another origin, which is not read.
      }
    }
    return soonest === Infinity ? null : soonest;
  }

  Object.defineProperty(globalThis, ASK, { value: nextTimer });
})();
