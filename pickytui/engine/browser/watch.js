// Runs in every page before the page's own scripts. It keeps track of what the page is still up to.
(() => {
  const later = setTimeout.bind(window), now = performance.now.bind(performance);
  const roots = [document], timers = new Map();
  let changedAt = 0, busy = 0;

  const track = promise => {
    const end = () => { busy--; changedAt = now(); };
    busy++;
    promise.then(end, end);
  };
  const ending = (target, ...events) => new Promise(end => events.forEach(name => target.addEventListener(name, end)));
  const wrap = (owner, name, around) => {
    const plain = owner[name];
    owner[name] = function (...given) { return around.call(this, (...passed) => plain.apply(this, passed), given); };
  };

  const observer = new MutationObserver(() => { changedAt = now(); });
  const observe = root => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);
  wrap(Element.prototype, "attachShadow", (attach, given) => {
    const root = attach(...given);
    observe(root);
    if (root.mode === "open") roots.push(root);
    return root;
  });

  // The page gets a promise of its own, so that a rejection that it does not handle still counts as its error.
  const tracked = (call, given) => { const promise = call(...given); track(promise); return promise.then(); };
  wrap(window, "fetch", tracked);
  for (const name of ["json", "text", "arrayBuffer", "blob"]) wrap(Response.prototype, name, tracked);
  wrap(XMLHttpRequest.prototype, "send", function (send, given) {
    const ended = ending(this, "loadend");
    send(...given);
    if (this.readyState !== XMLHttpRequest.DONE) track(ended);
  });

  wrap(window, "setTimeout", (set, [work, delay, ...rest]) => {
    if (typeof work !== "function") return set(work, delay, ...rest);
    const id = set(function (...given) { timers.delete(id); return work.apply(this, given); }, delay, ...rest);
    timers.set(id, { delay: Number(delay) || 0, repeats: false });
    return id;
  });
  wrap(window, "setInterval", (set, given) => {
    const id = set(...given);
    timers.set(id, { delay: Number(given[1]) || 0, repeats: true });
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) wrap(window, name, (clear, [id]) => { timers.delete(id); clear(id); });

  // Nothing is opened, submitted or downloaded, and nothing runs as the page goes.
  window.open = () => null;
  window.print = HTMLFormElement.prototype.submit = () => {};
  addEventListener("submit", event => event.preventDefault(), true);
  window.navigation?.addEventListener("navigate", event => event.downloadRequest !== null && event.preventDefault());
  for (const name of ["beforeunload", "pagehide", "unload", "visibilitychange"]) {
    addEventListener(name, event => event.stopImmediatePropagation(), true);
  }

  const letters = () => {
    let all = 0, own = 0;
    for (const root of roots) {
      const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const { data, parentElement } = texts.currentNode, count = data.replace(/\P{L}+/gu, "").length;
        if (!count || parentElement?.closest("script, style, noscript, title")) continue;
        all += count;
        if (own < 1000 && !parentElement?.closest("header, nav, footer, aside")) own += count;
      }
    }
    return { all, own };
  };
  // For each pattern, the first text that it matches and that is really shown, outside menus, controls and code.
  const shown = patterns => {
    const wanted = patterns.map(pattern => new RegExp(pattern, "i")), found = patterns.map(() => "");
    for (const root of roots) {
      const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const { data, parentElement: parent } = texts.currentNode, text = data.trim();
        const place = text && text.length < 200 ? wanted.findIndex(pattern => pattern.test(text)) : -1;
        if (place < 0 || found[place] || !parent || parent.closest("header, nav, footer, aside, pre, code, samp, kbd, q, blockquote, a, option")) continue;
        const isHeading = parent.closest("h1, h2, h3, h4, th, dt") && /^\w+$/.test(text), box = parent.getBoundingClientRect();
        const isWithinProse = (parent.closest("p, li, td") ?? parent).textContent.trim().length > text.length + 60;
        const isVisible = box.width > 1 && box.height > 1 && box.right > 0
          && parent.checkVisibility({ opacityProperty: true, visibilityProperty: true });
        if (isVisible && !isHeading && !isWithinProse) found[place] = text;
      }
    }
    return found;
  };
  const matches = (selector, isXPath) => isXPath
    ? document.evaluate(selector, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue
    : roots.some(root => root.querySelector(selector));
  const soonest = repeats => [...timers.values()].reduce((least, one) => one.repeats === repeats ? Math.min(least, one.delay) : least, 1e9);

  // Waits until nothing has changed for `calm` milliseconds, or a little longer than that at most.
  const look = async (calm, selector, isXPath, patterns) => {
    const start = now(), left = () => Math.max(changedAt, start) + calm - now();
    while (left() > 0 && now() < start + calm + 200) await new Promise(wake => later(wake, left()));
    const { all, own } = letters(), [placeholder, apology] = shown(patterns);
    return {
      is_calm: left() <= 0 && document.readyState === "complete",
      busy,
      timer: soonest(false) / 1000,
      interval: soonest(true) / 1000,
      letters: all,
      own_letters: own,
      elements: document.getElementsByTagName("*").length,
      has_match: !selector || Boolean(matches(selector, isXPath)),
      placeholder,
      apology,
    };
  };

  const scroll = () => {
    const boxes = [...document.querySelectorAll("body *")].filter(box => box.clientHeight > 200 && box.scrollHeight > box.clientHeight);
    for (const box of [...boxes, document.scrollingElement]) box?.scrollTo({ top: box.scrollHeight, behavior: "instant" });
  };
  // Returns whether there was a button that can be pressed. With `only`, it is just looked for.
  const press = (selector, isXPath, only) => {
    const listed = isXPath && document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const found = listed
      ? Array.from({ length: listed.snapshotLength }, (_, place) => listed.snapshotItem(place))
      : roots.flatMap(root => [...root.querySelectorAll(selector)]);
    const button = found.find(one => one.checkVisibility?.({ visibilityProperty: true }) && !one.matches(":disabled, [aria-disabled=true]"));
    if (button && !only) {
      button.scrollIntoView();
      button.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true, view: window }));
    }
    return Boolean(button);
  };
  Object.defineProperty(window, "__pickytui", { value: Object.freeze({ look, scroll, press }) });
})();
