// A quick look at the visible text, to tell whether it has settled.

const TEXTLESS = new Set(["head", "script", "style", "noscript", "template", "svg"]);
// Links and the page's frame are there before its content is, so they don't make it look done.
const SURROUNDINGS = new Set(["nav", "header", "footer", "aside", "a", "button", "select"]);
const LOADING_TEXT = new RegExp(
  "^\\W*(?:(?:loading|please wait|fetching|redirecting|cargando|chargement|carregando|caricamento" +
    "|wird geladen|загрузка)(?:\\W*$|.{0,40}(?:\\.\\.\\.|…)$)|(?:正在)?(?:加载|載入)|読み込み中|로딩)",
  "iu",
);
const BOT_CHECK = "[id*=challenge i], [id*=captcha i], script[src*=challenge i]";
const LOADING_CLASS = /(?:^|[\s_-])(?:spinner|skeleton|shimmer)(?:$|[\s_-])/i;

function refreshMs() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
  const seconds = /^\s*([\d.]+)\s*[;,\s]\s*\S/.exec(content)?.[1];
  if (seconds === undefined) return null;
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd || performance.now();
  const left = loadedAt + parseInt(seconds) * 1000 - performance.now();
  return left > -500 ? Math.max(0, left) : null; // long overdue: the browser has declined it
}

function sample() {
  let chars = 0;
  let fingerprint = 0;
  let digits = 0;
  let saysLoading = false;
  walk(document.documentElement, {}, {
    open(element, tag, outer) {
      if (TEXTLESS.has(tag) || getComputedStyle(element).display === "none") return null;
      saysLoading ||=
        (attribute(element, "aria-busy") === "true" ||
          LOADING_CLASS.test(attribute(element, "class") ?? "")) &&
        Element.prototype.checkVisibility.call(element, {
          opacityProperty: true,
          visibilityProperty: true,
        });
      return SURROUNDINGS.has(tag) ? { surroundings: true } : outer;
    },
    text(data, { surroundings }) {
      let shown = 0;
      for (let index = 0; index < data.length; index++) {
        const code = data.charCodeAt(index);
        if (code <= 32) continue;
        shown++;
        if (code < 48 || code > 57) fingerprint = (Math.imul(fingerprint, 31) + code) | 0;
        else digits = (Math.imul(digits, 31) + code) | 0;
      }
      chars += surroundings ? shown / 8 : shown;
      if (shown && shown < 60) saysLoading ||= LOADING_TEXT.test(data.trim());
    },
  });
  return {
    chars: Math.ceil(chars),
    fingerprint,
    digits,
    says_loading: saysLoading,
    parsing: document.readyState === "loading",
    refreshMs: refreshMs(),
    hasBotCheck: document.querySelector(BOT_CHECK) !== null,
    type: document.contentType,
  };
}
