// Runs before the page's own scripts, and tracks their timers: one that is due soon may bring text.
// Rather than wait for such a timer, we can move the page's clocks forward to it.
(() => {
  const pending = new Map(); // id -> { wait, due, routine, repeats, run, handle }
  const idleRuns = new Map(); // routine -> how often it has run since the text last changed
  const [startTimeout, startInterval, stop] = [setTimeout, setInterval, clearTimeout];
  const realNow = performance.now.bind(performance);
  const source = Function.prototype.call.bind(Function.prototype.toString);
  const frameCount = Object.getOwnPropertyDescriptor(globalThis, "length").get.bind(globalThis);
  const CONTROLS = Symbol.for("timers");
  const MAX_IDLE_RUNS = 3;
  const SLOW_MS = 400; // three runs of so slow a heartbeat would be a long wait
  let lastFingerprint;
  let skippedMs = 0;
  const now = () => realNow() + skippedMs;

  function recording(repeats) {
    return {
      apply(schedule, _self, [callback, delay, ...rest]) {
        if (typeof callback !== "function") return schedule(callback, delay, ...rest);
        const wait = Math.max(0, Number(delay) || 0);
        const routine = `${wait} ${source(callback).slice(0, 200)}`;
        const run = () => {
          if (repeats) timer.due = now() + wait;
          else pending.delete(id);
          idleRuns.set(routine, (idleRuns.get(routine) ?? 0) + 1);
          return callback.apply(globalThis, rest);
        };
        const id = schedule(run, wait);
        const timer = { wait, due: now() + wait, routine, repeats, run, handle: id };
        pending.set(id, timer);
        return id;
      },
    };
  }

  const clearing = {
    apply(clear, _self, [id]) {
      const handle = pending.get(Number(id))?.handle ?? id;
      pending.delete(Number(id));
      return clear(handle);
    },
  };

  globalThis.setTimeout = new Proxy(setTimeout, recording(false));
  globalThis.setInterval = new Proxy(setInterval, recording(true));
  globalThis.clearTimeout = new Proxy(clearTimeout, clearing);
  globalThis.clearInterval = new Proxy(clearInterval, clearing);

  // Every clock moves with the timers, since a timer's code may check how much time has passed.
  const shifted = { apply: (read, self) => read.call(self) + skippedMs };
  const dateNow = (Date.now = new Proxy(Date.now, shifted));
  Performance.prototype.now = new Proxy(Performance.prototype.now, shifted);
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (type, values, subclass) =>
      Reflect.construct(type, values.length ? values : [dateNow()], subclass),
  });
  globalThis.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply: (request, _self, [callback]) => request((time) => callback(time + skippedMs)),
  });

  function inFrames(action, ...values) {
    const results = [];
    for (let index = 0; index < frameCount(); index++) {
      try {
        results.push(globalThis[index][CONTROLS][action](...values));
      } catch {
        // A frame of another origin, which is not read.
      }
    }
    return results;
  }

  // Milliseconds until the next timer, or null. A routine that keeps running to no effect is a
  // heartbeat and doesn't count, unless the page is `waiting` for something.
  function next(fingerprint, waiting) {
    if (fingerprint !== lastFingerprint) idleRuns.clear();
    lastFingerprint = fingerprint;
    let soonest = Infinity;
    for (const { wait, due, routine } of pending.values()) {
      if (waiting || (idleRuns.get(routine) ?? 0) < (wait < SLOW_MS ? MAX_IDLE_RUNS : 1)) {
        soonest = Math.min(soonest, Math.max(0, due - now()));
      }
    }
    for (const ms of inFrames("next", fingerprint, waiting)) {
      soonest = Math.min(soonest, ms ?? Infinity);
    }
    return soonest === Infinity ? null : soonest;
  }

  function skip(ms) {
    skippedMs += ms;
    for (const timer of pending.values()) {
      stop(timer.handle);
      const resume = () => {
        if (timer.repeats) timer.handle = startInterval(timer.run, timer.wait);
        timer.run();
      };
      // A longer delay would overflow, and fire at once.
      timer.handle = startTimeout(resume, Math.min(timer.due - now(), 2 ** 31 - 1));
    }
    inFrames("skip", ms);
  }

  // Gives each heartbeat another chance to bring text.
  function forgetRuns() {
    idleRuns.clear();
    inFrames("forgetRuns");
  }

  Object.defineProperty(globalThis, CONTROLS, { value: { next, skip, forgetRuns } });
})();
