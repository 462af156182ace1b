// Handles mouse, touch and keyboard input on the timeline.
import {showTip} from './dom.js';
import {goTo} from './navigation.js';
import {LABEL_WIDTH, MAP_HEIGHT} from './viewport.js';

export const KEY_HELP = [
  ['wheel, W S', 'zoom'],
  ['drag, A D', 'pan'],
  ['click, arrows', 'choose an event'],
  ['double click, Enter', 'go to its line'],
  ['L', 'follow its link'],
  ['F', 'fit it'],
  ['0', 'whole run'],
  ['/', 'search'],
];

/** @param {import('./timeline.js').Timeline} timeline */
export function listenToPointer(timeline) {
  const {canvas, view, scroller} = timeline;
  /**
   * @type {{x: number, y: number, isOnMap: boolean, hasMoved: boolean}|null}
   */
  let drag = null;
  /** @param {number} x */
  const centreOnMap = x => {
    const ns = view.earliest +
        (view.latest - view.earliest) * (x - LABEL_WIDTH) /
            (view.width - LABEL_WIDTH);
    view.pan((ns - (view.from + view.to) / 2) / view.nsPerPixel);
    timeline.redraw();
  };
  canvas.addEventListener('pointerdown', event => {
    if (event.button) return;
    drag = {
      x: event.clientX,
      y: event.clientY,
      isOnMap: event.offsetY < MAP_HEIGHT,
      hasMoved: false
    };
    canvas.setPointerCapture(event.pointerId);
    if (drag.isOnMap) centreOnMap(event.offsetX);
  });
  canvas.addEventListener('pointermove', event => {
    const tip = drag ? [] : timeline.tipAt(event.offsetX, event.offsetY);
    showTip(event, tip);
    canvas.style.cursor = drag ? 'grabbing' : tip.length ? 'pointer' : 'grab';
    if (!drag) return;
    if (drag.isOnMap) return centreOnMap(event.offsetX);
    if (!drag.hasMoved &&
        Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < 4)
      return;
    view.pan(drag.x - event.clientX);
    scroller.scrollTop += drag.y - event.clientY;
    drag = {x: event.clientX, y: event.clientY, isOnMap: false, hasMoved: true};
    timeline.redraw();
  });
  canvas.addEventListener('pointerup', event => {
    if (drag && !drag.hasMoved && !drag.isOnMap)
      timeline.choose(timeline.itemAt(event.offsetX, event.offsetY));
    drag = null;
  });
  canvas.addEventListener('pointercancel', () => drag = null);
  canvas.addEventListener('pointerleave', event => showTip(event, []));
  canvas.addEventListener('dblclick', () => goTo(timeline.chosenPlace()));
  canvas.addEventListener('wheel', event => {
    // Over the track names, let the wheel scroll the list of tracks.
    if (event.offsetX < LABEL_WIDTH) return;
    event.preventDefault();
    const pixels = event.deltaMode ? 33 : 1;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      view.pan((event.deltaX || event.deltaY) * pixels);
    else
      view.zoom(
          Math.exp(-event.deltaY * pixels / 300), view.nsAt(event.offsetX));
    showTip(event, []);
    timeline.redraw();
  }, {passive: false});
}

/** @param {import('./timeline.js').Timeline} timeline */
export function listenToKeys(timeline) {
  const {view} = timeline;
  /** @type {Array<[string[], () => void]>} */
  const actions = [
    [['w', '+', '='], () => timeline.zoom(1.5)],
    [['s', '-'], () => timeline.zoom(1 / 1.5)],
    [['a'], () => view.pan(-view.width / 8)],
    [['d'], () => view.pan(view.width / 8)],
    [['0'], () => view.show(view.earliest, view.latest)],
    [['f'], () => timeline.fitChoice()],
    [['l'], () => timeline.followLink()],
    [['arrowleft'], () => timeline.step(0, -1)],
    [['arrowright'], () => timeline.step(0, 1)],
    [['arrowup'], () => timeline.step(-1, 0)],
    [['arrowdown'], () => timeline.step(1, 0)],
    [['enter'], () => goTo(timeline.chosenPlace())],
    [['escape'], () => timeline.choose(null)],
  ];
  timeline.element.addEventListener('keydown', event => {
    if (event.key === 'Escape' && event.target === timeline.searchBox) {
      event.preventDefault();
      return timeline.canvas.focus();
    }
    const found =
        actions.find(([keys]) => keys.includes(event.key.toLowerCase()));
    const isOthers = event.target instanceof HTMLInputElement ||
        (event.key === 'Enter' &&
         /** @type {Element} */ (event.target).matches('a, button'));
    if (!found || isOthers || event.ctrlKey || event.metaKey || event.altKey)
      return;
    event.preventDefault();
    found[1]();
    timeline.redraw();
  });
}
