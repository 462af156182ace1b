// Builds elements. Strings only ever become text nodes, never markup.

/**
 * @param {Element} parent
 * @param {Content[]} content
 */
export function fill(parent, content) {
  parent.replaceChildren();
  for (const part of content)
    if (part) parent.append(part);
}

/**
 * @param {string} name A tag, with any classes after dots.
 * @param {Content[]} content
 */
export function make(name, content = []) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, content);
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string|number>} attributes
 */
export function having(element, attributes) {
  for (const [name, value] of Object.entries(attributes))
    element.setAttribute(name, String(value));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string|number>} attributes
 * @param {Content[]} content
 */
export function shape(tag, attributes, content = []) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  fill(element, content);
  return having(element, attributes);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action, hint = '') {
  const element = having(
      make('button', [label]), hint ? {title: hint, 'aria-label': hint} : {});
  element.addEventListener('click', action);
  return element;
}

/**
 * @param {string} label
 * @param {(text: string) => void} onChange Receives the text in lower case.
 */
export function searchBox(label, onChange) {
  const box = having(
      document.createElement('input'),
      {type: 'search', placeholder: label, 'aria-label': label});
  box.addEventListener('input', () => onChange(box.value.trim().toLowerCase()));
  return box;
}

/**
 * @param {string} title
 * @param {Content[]} content
 */
export function card(title, content) {
  return make('section.card', [make('h2', [title]), ...content]);
}

/** @param {string} text */
export function emptyView(text) {
  return {element: make('div', [make('p.empty', [text])])};
}

/** @param {Fact[]} facts */
export function factList(facts) {
  return make('dl.facts', facts.map(([name, text]) => make('div', [
                                      make('dt', [name]), make('dd', [text])
                                    ])));
}

/** @param {Named} item */
export function nameLabel(item) {
  return having(
      make('span.name', [make(`i.swatch.${item.kind}`), item.short]),
      {title: item.name});
}

/**
 * @param {number} fraction
 * @param {string} kind
 */
export function bar(fraction, kind) {
  const filled = make(`i.${kind}`);
  filled.style.width = `${100 * fraction}%`;
  return make('span.bar', [filled]);
}

/**
 * @param {MouseEvent} at
 * @param {Content[]} content Empty to hide the tip.
 */
export function showTip(at, content) {
  const tip = byId('tip');
  tip.hidden = !content.length;
  fill(tip, content);
  const isLow = at.clientY + tip.offsetHeight + 24 > innerHeight;
  tip.style.left = `${
      Math.max(
          0, Math.min(at.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top =
      `${isLow ? at.clientY - tip.offsetHeight - 8 : at.clientY + 16}px`;
}
