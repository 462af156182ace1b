// Shows a line's histogram of durations and its other details.
import {factList, having, make} from './dom.js';
import {countText, mostOf, timeText, withMicro} from './format.js';

/**
 * @param {Histogram} histogram
 * @param {string} kind
 */
export function histogramBars({edges, counts}, kind) {
  const most = mostOf(counts, count => count);
  const label = `Durations from ${timeText(edges[0])} to ${
      timeText(edges[counts.length])}`;
  return having(
      make('span.histogram', counts.map((count, bin) => {
        const column = make(`i.${kind}`);
        // Give a non-empty bin at least 2 pixels, so that a single outlier is
        // visible.
        column.style.height = count ? `max(2px, ${100 * count / most}%)` : '0';
        return having(make('span', [column]), {
          title: `${countText(count)} from ${timeText(edges[bin])} to ${
              timeText(edges[bin + 1])}`
        });
      })),
      {role: 'img', 'aria-label': label});
}

/** @param {Totals} row */
export function lineDetails(row) {
  const spread = row.histogram;
  const facts = row.facts.map(
      ([name, text]) => /** @type {Fact} */ ([name, withMicro(text)]));
  const side = row.device_ns === null ? 'Host' :
      row.device_estimated            ? 'Sampled device' :
                                        'Device';
  return make('div.line-details', [
    row.calls > 1 && spread &&
        make(
            'figure',
            [
              histogramBars(spread, row.kind),
              make(
                  'div.axis',
                  [0, spread.counts.length >> 1, spread.counts.length]
                      .filter(
                          (bin, at) =>
                              at !== 1 || spread.counts.length % 2 === 0)
                      .map(bin => make('span', [timeText(spread.edges[bin])]))),
              make('figcaption', [`${side} time of each call`]),
            ]),
    factList(facts),
    row.name !== row.short && make('p.full-name', [row.name]),
  ]);
}
