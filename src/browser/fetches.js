// Runs before the page's own scripts, and notes which calls of `fetch` nobody takes the result of.
// Such a reply can't bring text. Every way to a promise's value (`then`, `await`, `Promise.all`)
// first reads its `constructor`, so a getter there sees them all.
(() => {
  const isTaken = new Map(); // URL -> whether the result of any request for it was taken
  const [NativePromise, NativeRequest, NativeURL] = [Promise, Request, URL];
  const then = Function.prototype.call.bind(Promise.prototype.then);
  const { defineProperties } = Object;
  const MOST_URLS = 200; // later ones count as taken

  function watched(promise, url) {
    let isCatching = false;
    const constructor = () => {
      if (!isCatching) isTaken.set(url, true);
      return NativePromise;
    };
    const onlyCatch = (handler) => {
      isCatching = true;
      const next = then(promise, undefined, handler);
      isCatching = false;
      return watched(next, url);
    };
    return defineProperties(promise, {
      constructor: { get: constructor, configurable: true },
      catch: { value: onlyCatch, writable: true, configurable: true },
    });
  }

  function urlOf(input) {
    try {
      const url = new NativeURL(input instanceof NativeRequest ? input.url : input, document.baseURI);
      return url.href.split("#")[0];
    } catch {
      return "";
    }
  }

  globalThis.fetch = new Proxy(fetch, {
    apply(send, _self, values) {
      const [promise, url] = [send(...values), urlOf(values[0])];
      if (!isTaken.has(url) && isTaken.size < MOST_URLS) isTaken.set(url, false);
      return isTaken.get(url) === false ? watched(promise, url) : promise;
    },
  });

  const ignored = () => [...isTaken].filter(([, taken]) => !taken).map(([url]) => url);
  Object.defineProperty(globalThis, Symbol.for("fetches"), { value: { ignored } });
})();
