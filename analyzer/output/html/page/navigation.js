// Navigation within the page uses URL fragments, so that the browser's Back
// button works.
import {having, make} from './dom.js';

/** @param {Place|null} place */
export function addressOf(place) {
  return place && place.file !== null ? `#source/${place.file}/${place.line}` :
                                        '';
}

/**
 * @param {string} address
 * @param {Content[]} content
 */
export function link(address, content) {
  return having(make('a', content), {href: address});
}

/** @param {Place|null} place */
export function placeLink(place) {
  const label = make('span.place', [place ? place.label : '']);
  return addressOf(place) ? link(addressOf(place), [label]) : label;
}

/** @param {Place|null} place */
export function goTo(place) {
  if (addressOf(place)) location.hash = addressOf(place);
}

/**
 * Makes a click anywhere in an element go to a source line. Keyboard users
 * follow the link inside the element instead.
 * @param {HTMLElement} element
 * @param {Place|null} place
 */
export function leadingTo(element, place) {
  if (!addressOf(place)) return element;
  element.classList.add('leads');
  element.addEventListener('click', event => {
    const isOwn =
        /** @type {Element} */ (event.target).closest('a, button, summary');
    if (!isOwn && !String(getSelection())) goTo(place);
  });
  return element;
}

/**
 * @param {Place|null} place
 * @param {number} file
 * @param {number} line
 */
export function isAt(place, file, line) {
  return !!place && place.file === file && place.line === line;
}
