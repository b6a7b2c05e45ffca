// The page as static HTML, with what its style sheets did written into inline styles.

const names = (list) => new Set(list.split(" "));
const VOID = names("area base br col embed hr img input link meta source track wbr");
const DROPPED = names("noscript style template noembed noframes");
// Parsed as raw text, or in a way of their own, so they would not read back the same.
const RENAMED = { xmp: "pre", plaintext: "pre", frameset: "div", iframe: "div", frame: "div" };
const UNSTYLED = names("head svg math select"); // their parts are hidden for reasons of their own
const HIDING_CLASSES = names("hidden d-none is-hidden u-hidden hide display-none");
const KEPT_SCRIPT = /^\s*(?:application\/ld\+json|math\/)/i;
const BLOCK = /^(?:block|flex|grid|flow-root|list-item|table)$/;
const ENDS_PARAGRAPH = "div,p,ul,ol,dl,table,pre,section,blockquote,h1,h2,h3,h4,h5,h6,iframe";
const STRUCK = "text-decoration:line-through";
const PLAIN_NAME = /^[a-z_][\w:.-]*$/i;
const MAX_ATTRIBUTE = 8192; // longer ones are inlined images and state
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const escapeText = (text) => text.replace(/[&<>]/g, (mark) => ENTITIES[mark]);
const escapeValue = (text) => text.replace(/[&<"]/g, (mark) => ENTITIES[mark]);
const hasSheets = () => document.styleSheets.length || document.adoptedStyleSheets?.length;
const findIn = Function.prototype.call.bind(Element.prototype.querySelector);
const findAllIn = Function.prototype.call.bind(Element.prototype.querySelectorAll);

function isConcealed(element, style, outer) {
  if (style.display === "none") return true;
  if (style.visibility !== "visible" && !outer.invisible) {
    const parts = [...findAllIn(element, "*")];
    return !parts.some((part) => getComputedStyle(part).visibility === "visible");
  }
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  const offScreen = parseFloat(style.left) < -5000 || parseFloat(style.top) < -5000;
  return offScreen || /^rect\([01]px, [01]px/.test(style.clip);
}

// What computed style adds to an element: its new tag, its inline style and its children's state.
function appearance(element, tag, outer) {
  const style = getComputedStyle(element);
  // A page that hides its whole body is waiting for something that we may have refused.
  const isRoot = tag === "html" || tag === "body";
  const hidden = !isRoot && isConcealed(element, style, outer);
  const invisible = style.visibility !== "visible";
  const inRow = /flex|grid/.test(outer.display) && !outer.isColumn;
  const isBlock = BLOCK.test(style.display) && !inRow;
  const look = {
    hidden,
    invisible: invisible && (isRoot || hidden || outer.invisible),
    display: style.display === "contents" ? outer.display : style.display,
    isColumn: style.display === "contents" ? outer.isColumn : style.flexDirection === "column",
    after: inRow ? " " : "",
  };
  look.mute = (invisible && !look.invisible) || style.fontSize === "0px";
  const keepsItsColumn = style.display === "table-cell";
  if (hidden) look.style = keepsItsColumn ? "visibility:hidden" : "display:none";
  else if (style.textDecorationLine.includes("line-through")) look.style = STRUCK;
  else if (tag === "span" && isBlock) look.style = "display:block";
  else if (tag === "ol") look.style = `list-style-type:${style.listStyleType}`;
  if (tag.includes("-") && isBlock && !tag.startsWith("mjx-")) look.tag = "div";
  if (tag === "p" && findIn(element, ENDS_PARAGRAPH)) look.tag = "div";
  return look;
}

function attributeText(element, tag, look) {
  const values = new Map();
  for (const { name, value } of attributesOf(element)) {
    const wanted = PLAIN_NAME.test(name) && !name.startsWith("on") && name !== "srcdoc";
    if (wanted && value.length <= MAX_ATTRIBUTE) values.set(name, value);
  }
  if (look.hidden === false) {
    // The extractor would take these at their word, but the style sheets have overruled them.
    if (values.get("hidden") !== "until-found") values.delete("hidden");
    const classes = values.get("class")?.split(/\s+/);
    if (classes) values.set("class", classes.filter((name) => !HIDING_CLASSES.has(name)).join(" "));
    // A transparent section has faded in, or with a title is about to.
    const fadesIn =
      element.style?.opacity === "0" &&
      (getComputedStyle(element).opacity !== "0" || findIn(element, "h1,h2"));
    if (look.mute || fadesIn) values.delete("style");
  }
  if (look.style) values.set("style", [look.style, values.get("style")].filter(Boolean).join(";"));
  if (tag === "a" && values.has("href") && element.ownerDocument !== document) {
    values.set("href", String(element.href));
  }
  return [...values].map(([name, value]) => ` ${name}="${escapeValue(value)}"`).join("");
}

function isDropped(element, tag) {
  if (tag === "script") return !KEPT_SCRIPT.test(attribute(element, "type") ?? "");
  if (tag !== "meta") return DROPPED.has(tag);
  const instruction = attribute(element, "http-equiv") ?? "";
  return /refresh|content-type/i.test(instruction) || attribute(element, "charset") !== null;
}

// What is on its way in counts as shown. An endless animation can't be finished.
function finishAnimations() {
  for (const animation of Document.prototype.getAnimations.call(document)) {
    const ends = animation.effect?.getComputedTiming().endTime;
    if (ends <= 3000 && animation.playbackRate > 0) animation.finish();
  }
}

function snapshot(maxLength) {
  finishAnimations();
  const pieces = ["<!doctype html>"];
  let length = 0;
  let hasText = false;
  const write = (piece) => {
    length += piece.length;
    if (length <= maxLength) pieces.push(piece);
  };
  walk(document.documentElement, {}, {
    open(element, tag, outer) {
      if (length > maxLength || isDropped(element, tag)) return null;
      if (tag === "script") {
        const code = element.textContent.replace(/<\/(?=script)/gi, "<\\/").replace(/<!--/g, "");
        write(`<script${attributeText(element, tag, {})}>${code}</script>`);
        return null;
      }
      const unstyled = outer.unstyled || UNSTYLED.has(tag);
      const look = outer.unstyled || tag === "head" ? {} : appearance(element, tag, outer);
      if (tag === "slot" && !look.hidden) return { ...look, unstyled, end: "" };
      const isForeignFrame = isFrame(tag) && !element.contentDocument;
      let name = isForeignFrame ? "iframe" : (look.tag ?? tag);
      if (!isForeignFrame && Object.hasOwn(RENAMED, name)) name = RENAMED[name];
      if (!PLAIN_NAME.test(name)) name = "span";
      write(`<${name}${attributeText(element, tag, look)}>`);
      if (tag === "head") write('<meta charset="utf-8">');
      // Without its sheets, the extractor must not assume that white text is on white.
      if (tag === "head" && hasSheets()) write('<link rel="stylesheet">');
      if (name === "pre") write("\n"); // the parser drops one
      if (VOID.has(name)) return null;
      return { ...look, unstyled, end: `</${name}>${look.after ?? ""}` };
    },
    text(data, { mute, unstyled }) {
      if (mute && data.trim()) return;
      hasText ||= !unstyled && /\S/.test(data);
      write(escapeText(data));
    },
    close: ({ end }) => write(end),
  });
  const tooLarge = length > maxLength;
  const html = tooLarge ? "" : pieces.join("");
  return { html: html.toWellFormed?.() ?? html, tooLarge, hasText, url: location.href };
}
