// Lines of source, coloured, with their figures in the margin.
import {having, make} from './dom.js';
import {withMicro} from './format.js';

const KEYWORDS =
    'auto bool break case char class const constexpr continue default delete do double else enum extern false float for if inline int long namespace new nullptr operator private public return short sizeof static struct switch template true typedef typename unsigned using void volatile while __device__ __global__ __host__ __kernel __shared__';
const TOKEN = new RegExp([
  /(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$))/.source,
  /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')/.source,
  `(^\\s*#\\s*\\w+|\\b(?:${KEYWORDS.replace(/ /g, '|')})\\b|<<<|>>>)`,
].join('|'));
const TOKEN_CLASSES = ['', 'comment', 'string', 'keyword'];
const LONGEST_COLOURED = 1000;

/** @param {string} text */
function coloured(text) {
  if (text.length > LONGEST_COLOURED) return [text];
  return text.split(TOKEN).map(
      (part, at) => part && at % 4 ?
          make(`span.${TOKEN_CLASSES[at % 4]}`, [part]) :
          part);
}

/**
 * @param {Mark|undefined} mark
 * @param {number} column
 */
function figureOf(mark, column) {
  const text = mark && mark.figures[column];
  return text && text !== '-' ? withMicro(text) : '';
}

/** Builds the table rows that show one source file. */
export class Listing {
  /**
   * @param {Run} run
   * @param {SourceFile} file
   * @param {Mark[]} shown The marks that decide the margin's columns.
   */
  constructor(run, file, shown = file.marks) {
    this.file = file;
    this.marks = new Map(file.marks.map(mark => [mark.line, mark]));
    this.titles = run.margin_titles;
    this.columns = [...this.titles.keys()].filter(
        at => shown.some(mark => figureOf(mark, at)));
    this.hottestNs =
        file.marks.reduce((most, mark) => Math.max(most, mark.device_ns), 1);
  }

  heading() {
    return make(
        'thead', [make('tr', [
          ...this.columns.map(at => make('th.figure', [this.titles[at]])),
          make('td'), make('td.wide')
        ])]);
  }

  /**
   * @param {number} number
   * @param {Content} label What to show in the line number's cell.
   */
  line(number, label = String(number)) {
    const mark = this.marks.get(number);
    const row = make('tr', [
      ...this.columns.map(at => make('td.figure', [figureOf(mark, at)])),
      make('td.number', [label]),
      make('td.code', coloured(this.file.text[number - 1] || '')),
    ]);
    if (mark && mark.device_ns)
      row.style.setProperty(
          '--heat', `${6 + 26 * mark.device_ns / this.hottestNs}%`);
    return having(row, {'data-line': number});
  }

  /**
   * Returns a row that shows extra content below a line of code.
   * @param {Content[]} content
   */
  under(content) {
    return make('tr.under', [
      having(make('td.number'), {colspan: this.columns.length + 1}),
      make('td', content)
    ]);
  }
}
