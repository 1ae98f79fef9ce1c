// The page as it is shown, as HTML. An open shadow root takes the place of its host's children.
// This runs in a world of its own, which the page's scripts cannot reach.
(most => {
  const inert = document.implementation.createHTMLDocument("");
  const shownIn = node => {
    const assigned = node.localName === "slot" ? node.assignedNodes?.() : null;
    return assigned?.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  const flat = node => {
    const copy = inert.importNode(node, false);
    for (const child of shownIn(node)) copy.appendChild(flat(child));
    return copy;
  };
  const top = document.documentElement, hasShadows = [...top.querySelectorAll("*")].some(element => element.shadowRoot);
  const copy = hasShadows ? flat(top) : inert.importNode(top, true);
  // Rules that a script has inserted are in no markup.
  const rulesOf = sheet => [...sheet.cssRules].map(rule => rule.cssText).join("\n").replaceAll("</", "<\\/");
  const unwritten = [...document.querySelectorAll("style:empty")].map(style => style.sheet).concat(document.adoptedStyleSheets);
  for (const sheet of unwritten.filter(sheet => sheet?.cssRules.length)) {
    (copy.querySelector("head") ?? copy).appendChild(inert.createElement("style")).textContent = rulesOf(sheet);
  }
  for (const unused of copy.querySelectorAll("noscript")) unused.remove();
  return { url: location.href.slice(0, 32768), html: ("<!doctype html>" + copy.outerHTML).slice(0, most).toWellFormed() };
})
