// The report's rows, to sort and filter.
import {bar, button, fill, having, make, nameLabel, searchBox} from './dom.js';
import {bytesText, countText, numberText, percentText, sumOf, timeText} from './format.js';
import {histogramBars, lineDetails} from './histogram.js';
import {leadingTo, placeLink} from './navigation.js';

const ROWS_AT_ONCE = 200;
const textOrder = new Intl.Collator('en', {numeric: true});

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Totals) => number|string|null} value Null if the cell is
 * empty.
 * @property {(row: Totals) => Content[]} content
 */

/**
 * @param {number} allNs
 * @return {Column[]}
 */
function tableColumns(allNs) {
  return [
    {
      title: 'Line',
      value: row => row.place && row.place.label,
      content: row => [placeLink(row.place)]
    },
    {title: 'What', value: row => row.short, content: row => [nameLabel(row)]},
    {
      title: 'Calls',
      value: row => row.calls,
      content: row => [countText(row.calls)]
    },
    {
      title: 'Failed',
      value: row => row.failed || null,
      content: row => [make('b.failed', [countText(row.failed)])]
    },
    {
      title: 'GPU time',
      value: row => row.device_ns,
      content: row => [timeText(row.device_ns, row.device_estimated)]
    },
    {
      title: 'Share',
      value: row => row.device_ns,
      content: row =>
          [percentText(row.device_ns || 0, allNs),
           bar((row.device_ns || 0) / allNs, row.kind)]
    },
    {
      title: 'Mean',
      value: row => row.device_mean_ns,
      content: row => [timeText(row.device_mean_ns)]
    },
    {
      title: 'Host time',
      value: row => row.host_ns,
      content: row => [timeText(row.host_ns, row.host_estimated)]
    },
    {
      title: 'Bytes',
      value: row => row.bytes,
      content: row => [bytesText(row.bytes)]
    },
    {
      title: 'GB/s',
      value: row => row.gb_per_s,
      content: row => [numberText(row.gb_per_s || 0)]
    },
    {
      title: 'Durations',
      value: ({histogram, calls}) => histogram && calls > 1 ?
          histogram.edges[histogram.counts.length] / histogram.edges[0] :
          null,
      content: row => [row.histogram && histogramBars(row.histogram, row.kind)]
    },
  ];
}

/** @param {Column} column */
function cellClass(column) {
  return column.title === 'What' ? 'wide' :
      column.title === 'Line'    ? 'text' :
                                   'figure';
}

/**
 * @param {Totals} row
 * @param {Column[]} columns
 */
function tableRow(row, columns) {
  const more = make('tr.more-row');
  const toggle = button('▸', () => {
    const opens = !more.isConnected;
    fill(more, [
      having(make('td', [lineDetails(row)]), {colspan: columns.length + 1})
    ]);
    having(toggle, {'aria-expanded': String(opens)});
    if (opens)
      line.after(more);
    else
      more.remove();
  }, `Details of ${row.short}`);
  const hasDetails = row.facts.length > 0 ||
      (row.calls > 1 && !!row.histogram) || row.name !== row.short;
  const line = make('tr', [
    make(
        'td.toggle',
        [hasDetails && having(toggle, {'aria-expanded': 'false'})]),
    ...columns.map(
        column => make(
            `td.${cellClass(column)}`,
            column.value(row) === null ? [] : column.content(row))),
  ]);
  return leadingTo(line, row.place);
}

/**
 * Rows without a value come last in both sort directions.
 * @param {Column} column
 * @param {boolean} isRising
 * @return {(a: Totals, b: Totals) => number}
 */
function rowOrder(column, isRising) {
  return (a, b) => {
    const [one, other] = [column.value(a), column.value(b)];
    if (one === null || other === null)
      return Number(one === null) - Number(other === null);
    const order = typeof one === 'string' ?
        textOrder.compare(one, String(other)) :
        one - Number(other);
    return isRising ? order : -order;
  };
}

class TablesView {
  /** @param {Run} run */
  constructor(run) {
    this.tables = run.tables;
    this.columns = tableColumns(sumOf(run.tables.line, row => row.device_ns));
    this.state = {
      by: 'line',
      filter: '',
      sortedBy: 'GPU time',
      isRising: false,
      limit: ROWS_AT_ONCE
    };
    this.headings = this.columns.map(
        column => make(
            `th.${cellClass(column)}`,
            [button(column.title, () => this.sortBy(column))]));
    this.choices = ['line', 'name', 'range', 'stream'].map(
        by => having(
            button(
                by === 'stream' && run.is_opencl ? 'queue' : by,
                () => this.change({by})),
            {'data-by': by}));
    this.body = make('tbody');
    this.footer = make('p.more');
    const search = searchBox(
        'Filter by name, kind or line', filter => this.change({filter}));
    const head = make('thead', [make('tr', [make('td'), ...this.headings])]);
    this.element = make('div.page', [
      make(
          'div.toolbar',
          [
            make('span.quiet', ['By']), make('span.choices', this.choices),
            search
          ]),
      make('div.card.flush', [make('table.totals', [head, this.body])]),
      this.footer,
    ]);
    this.change({});
  }

  /** @param {Column} column */
  sortBy(column) {
    const {sortedBy, isRising} = this.state;
    this.change({
      sortedBy: column.title,
      isRising: sortedBy === column.title ? !isRising :
                                            cellClass(column) !== 'figure'
    });
  }

  /** @param {Partial<TablesView['state']>} changes */
  change(changes) {
    const {by, filter, sortedBy, isRising, limit} =
        Object.assign(this.state, changes);
    const shown = this.columns.filter(
        column => this.tables[by].some(row => column.value(row) !== null));
    const rows = this.tables[by].filter(
        ({name, short, kind, place}) =>
            `${name} ${short} ${kind} ${place ? place.label : ''}`
                .toLowerCase()
                .includes(filter));
    this.columns.forEach((column, at) => {
      const order = isRising ? 'ascending' : 'descending';
      having(this.headings[at], {
        'aria-sort': column.title === sortedBy ? order : 'none'
      }).hidden = !shown.includes(column);
      if (column.title === sortedBy) rows.sort(rowOrder(column, isRising));
    });
    for (const choice of this.choices)
      having(choice, {'aria-pressed': String(choice.dataset.by === by)});
    fill(this.body, rows.slice(0, limit).map(row => tableRow(row, shown)));
    fill(this.footer, [
      !rows.length && 'No rows.',
      rows.length > limit &&
          button(
              `Show more of the other ${countText(rows.length - limit)}`,
              () => this.change({limit: 4 * limit})),
    ]);
  }
}

/**
 * @param {Run} run
 * @return {View}
 */
export function tablesView(run) {
  return new TablesView(run);
}
