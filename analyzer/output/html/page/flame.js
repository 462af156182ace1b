// Device time by call path, with callers above what they call.
import {emptyView, fill, having, make, showTip} from './dom.js';
import {countOf, percentText, timeText} from './format.js';
import {goTo, placeLink} from './navigation.js';

const NARROWEST_FRAME = 0.002;

/**
 * @param {FlameNode} node
 * @param {string} figures
 * @param {number} at
 * @param {boolean} isCaller
 */
function frameButton(node, figures, at, isCaller) {
  const label = node.place ? node.place.label : '';
  const own = make(`button.frame.${node.kind}`, [
    make('b', [node.short]),
    make('span', [` ${[label, figures].filter(Boolean).join(', ')}`])
  ]);
  own.addEventListener(
      'click',
      () => isCaller ? location.hash = `#flame/${at}` : goTo(node.place));
  own.addEventListener(
      'mousemove',
      event => showTip(
          event, [make('b', [node.name]), make('p', [`${label} ${figures}`])]));
  own.addEventListener('mouseleave', event => showTip(event, []));
  return having(own, {'data-frame': at});
}

const FLAME_HELP =
    'GPU time by function, each under the line that calls it. A library or framework is one box. ' +
    'Click a function to zoom to it, and an operation to go to its line.';

/**
 * @param {Run} run
 * @return {View}
 */
export function flameView(run) {
  const nodes = run.flame;
  if (!nodes[0].ns)
    return emptyView(
        'No device work was timed in this run, so there is no flame graph.');
  /** @type {number[][]} */
  const children = nodes.map(() => []);
  nodes.forEach((node, at) => at && node.ns && children[node.parent].push(at));
  for (const list of children) list.sort((a, b) => nodes[b].ns - nodes[a].ns);
  const isEstimate = run.tables.line.some(row => row.device_estimated);
  const graph = make('div.flame');
  const caption = make('p.caption');
  let hidden = 0;

  /**
   * @param {number} at
   * @param {number} top The frame that fills the width.
   * @return {HTMLElement}
   */
  function frameOf(at, top) {
    const node = nodes[at];
    const own = frameButton(
        node,
        `${timeText(node.ns, isEstimate)}, ${
            percentText(node.ns, nodes[0].ns)}`,
        at, children[at].length > 0);
    // Finds this node's child on the path to the top frame, if there is one.
    let onPath = top;
    while (onPath > at && nodes[onPath].parent > at)
      onPath = nodes[onPath].parent;
    const isAbove = at < top;
    const shown = isAbove ?
        [onPath] :
        children[at].filter(
            next => nodes[next].ns >= NARROWEST_FRAME * nodes[top].ns);
    hidden += isAbove ? 0 : children[at].length - shown.length;
    return make('div.stack', [
      own, make('div.callees', shown.map(next => {
        const stack = frameOf(next, top);
        stack.style.width =
            `${isAbove ? 100 : 100 * nodes[next].ns / node.ns}%`;
        return stack;
      }))
    ]);
  }

  return {
    element: make(
        'div.page',
        [make('p.quiet', [FLAME_HELP]), make('div.card', [graph, caption])]),
    show([word]) {
      const top = nodes[Number(word)]?.ns ? Number(word) : 0;
      const focused = document.activeElement &&
          document.activeElement.getAttribute('data-frame');
      hidden = 0;
      fill(graph, [frameOf(0, top)]);
      fill(caption, [
        nodes[top].place &&
            make('span', ['Called at ', placeLink(nodes[top].place), '. ']),
        hidden > 0 &&
            `${
                countOf(
                    hidden, 'frame is',
                    'frames are')} too narrow to show; zoom to a caller, or see the tables.`,
      ]);
      const frame = graph.querySelector(`[data-frame="${focused || top}"]`);
      if (frame instanceof HTMLElement && (focused || word)) frame.focus();
    },
  };
}
