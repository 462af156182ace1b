// The tables of ranks, and of the traffic between ranks and between devices.
import {card, make} from './dom.js';
import {countText, withMicro} from './format.js';

/** @param {JobTable} table */
function jobTable({rows: [titles, ...rows], more}) {
  const figures = [...titles.figures.keys()].filter(
      at => rows.some(row => row.figures[at] !== '-'));
  const texts = [...titles.texts.keys()].filter(at => titles.texts[at]);
  /** @type {(tag: string, row: typeof titles) => HTMLElement} */
  const line = (tag, row) => make('tr', [
    ...figures.map(at => make(`${tag}.figure`, [withMicro(row.figures[at])])),
    ...texts.map(at => make(`${tag}.text`, [row.texts[at]])),
  ]);
  return [
    make(
        'div.job',
        [make(
            'table',
            [line('th', titles), ...rows.map(row => line('td', row))])]),
    more > 0 &&
        make(
            'p.more',
            [`${countText(more)} more are in gpuinstr report --top 0.`]),
  ];
}

/**
 * @param {Run} run
 * @return {View}
 */
export function jobView(run) {
  return {
    element: make(
        'div.page', run.job.map(table => card(table.title, jobTable(table))))
  };
}
