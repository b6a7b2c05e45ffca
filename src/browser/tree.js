// The page as it is shown: open shadow roots, their slots and same-origin frames, as one tree.

// A form's fields shadow its own properties (<input name="attributes">), so ask the prototypes.
function getter(type, name) {
  return Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
}
const typeOf = getter(Node, "nodeType");
const childNodesOf = getter(Node, "childNodes");
const tagOf = getter(Element, "localName");
const attributesOf = getter(Element, "attributes");
const shadowRootOf = getter(Element, "shadowRoot");
const attribute = Function.prototype.call.bind(Element.prototype.getAttribute);

const isFrame = (tag) => tag === "iframe" || tag === "frame";

function shownChildren(element, tag) {
  if (isFrame(tag)) {
    const inner = element.contentDocument;
    const readable = inner?.body && /html|plain/.test(inner.contentType);
    return readable ? childNodesOf(inner.body) : [];
  }
  if (tag === "slot") {
    const assigned = element.assignedNodes?.() ?? [];
    if (assigned.length) return assigned;
  }
  return childNodesOf(shadowRootOf(element) ?? element);
}

// Without recursion, since pages can be very deep. `open` returns the state for an element's
// children, or null to pass them by; `close` gets that state back.
function walk(root, state, { open, text, close }) {
  const stack = [{ children: root ? [root] : [], next: 0, state }];
  while (stack.length) {
    const level = stack[stack.length - 1];
    const node = level.children[level.next++];
    if (!node) {
      stack.pop();
      if (stack.length) close?.(level.state);
    } else if (typeOf(node) === Node.ELEMENT_NODE) {
      const tag = tagOf(node);
      const inner = open(node, tag, level.state);
      if (inner) stack.push({ children: shownChildren(node, tag), next: 0, state: inner });
    } else if (typeOf(node) === Node.TEXT_NODE || typeOf(node) === Node.CDATA_SECTION_NODE) {
      text(node.data, level.state);
    }
  }
}
