// The annotated source. The selected line expands to show its details, with a
// link to its events on the timeline.
import {Listing} from './code.js';
import {button, emptyView, fill, having, make, nameLabel} from './dom.js';
import {countOf, sentence, timeText} from './format.js';
import {lineDetails} from './histogram.js';
import {isAt, link} from './navigation.js';
import {findingBox} from './overview.js';

const LONGEST_UNFOLDED = 1500;
const LINES_AROUND = 25;

/**
 * @param {Run} run
 * @param {number} file
 * @param {number} line
 */
function openedLine(run, file, line) {
  const isTraced =
      run.timeline.subjects.some(subject => isAt(subject.place, file, line));
  return [
    ...run.advice.findings.filter(finding => isAt(finding.place, file, line))
        .map(findingBox),
    ...run.tables.line.filter(row => isAt(row.place, file, line))
        .map(
            row => make(
                'div.operation',
                [
                  make(
                      'p.lead',
                      [
                        nameLabel(row),
                        make(
                            'span.quiet',
                            [
                              countOf(row.calls, 'call'),
                              row.device_ns !== null &&
                                  `, ${
                                      timeText(
                                          row.device_ns,
                                          row.device_estimated)} on the GPU`,
                              row.host_ns !== null &&
                                  `, ${
                                      timeText(
                                          row.host_ns,
                                          row.host_estimated)} on the host`,
                            ])
                      ]),
                  lineDetails(row),
                ])),
    isTraced && link(`#timeline/${file}/${line}`, ['Show on the timeline']),
  ].filter(Boolean);
}

/**
 * Returns the line numbers to show, in order. In a long file, lines that are
 * far from any line with figures are left out.
 * @param {SourceFile} file
 * @param {number} chosen
 * @param {boolean} isWhole
 */
function shownLines(file, chosen, isWhole) {
  const shown = new Set(file.marks.map(mark => mark.line));
  const reach =
      isWhole || file.text.length <= LONGEST_UNFOLDED ? Infinity : LINES_AROUND;
  for (const middle of reach === Infinity ? [1] : [...shown, chosen]) {
    for (let line = Math.max(1, middle - reach);
         line <= Math.min(file.text.length, middle + reach); ++line)
      shown.add(line);
  }
  return [...shown].sort((a, b) => a - b);
}

/**
 * @param {Run} run
 * @param {number} index
 * @param {number} chosen
 * @param {boolean} isWhole
 */
function fileTable(run, index, chosen, isWhole) {
  const file = run.files[index];
  const listing = new Listing(run, file);
  const advised =
      new Set(run.advice.findings.filter(({place}) => place.file === index)
                  .map(({place}) => place.line));
  const body = make('tbody');
  /** @param {number} count */
  const fold = count => count > 0 && file.text.length &&
      body.append(listing.under([link(
          `#source/${index}/${chosen}/whole`,
          [`Show the ${countOf(count, 'line')} left out here`])]));
  let last = 0;
  for (const line of shownLines(file, chosen, isWhole)) {
    fold(line - last - 1);
    last = line;
    const mark = listing.marks.get(line);
    const row = listing.line(
        line,
        mark ? link(
                   `#source/${index}/${line}${isWhole ? '/whole' : ''}`,
                   [String(line)]) :
               String(line));
    row.classList.toggle('advised', advised.has(line));
    row.classList.toggle('chosen', line === chosen);
    row.classList.toggle('leads', !!mark);
    body.append(row);
    const opened = line === chosen ? openedLine(run, index, line) : [];
    // Skip the indented remarks, which list a launch's counters. The details of
    // an expanded line already show those.
    if (mark && mark.remarks.length)
      body.append(listing.under([make('p.remarks', [mark.remarks[0]])]));
    if (mark && mark.remarks.length > 1 && !mark.remarks[1].startsWith(' '))
      body.append(listing.under(
          [make('p.remarks', [mark.remarks.slice(1).join('\n')])]));
    if (opened.length) body.append(listing.under([make('div.opened', opened)]));
  }
  fold(file.text.length - last);
  body.addEventListener('click', event => {
    const number = /** @type {Element} */ (event.target).closest('tr.leads');
    if (number && !String(getSelection()))
      location.hash =
          /** @type {HTMLAnchorElement} */ (number.querySelector('a')).hash;
  });
  return make('table.listing', [listing.heading(), body]);
}

/**
 * @param {Run} run
 * @return {View}
 */
export function sourceView(run) {
  if (!run.files.length)
    return emptyView('Nothing in this run has a source line.');
  const picker =
      having(document.createElement('select'), {'aria-label': 'File'});
  fill(picker, run.files.map(file => make('option', [file.name])));
  picker.addEventListener(
      'change', () => location.hash = `#source/${picker.selectedIndex}`);
  const remark = make('span.quiet');
  const scroller = having(make('div.scroller'), {tabindex: 0});
  const back = button('← Back', () => history.back());
  return {
    element: make(
        'div.filling', [make('div.toolbar', [back, picker, remark]), scroller]),
    show([fileWord, lineWord, whole]) {
      const index = run.files[Number(fileWord)] ? Number(fileWord) : 0;
      const file = run.files[index];
      const chosen = Number(lineWord) || 0;
      const hasCounters = file.marks.some(
          mark => mark.figures.length === run.margin_titles.length);
      // If the user clicked a visible line, keep that line at the same position
      // on the screen.
      const before = picker.selectedIndex === index &&
          scroller.contains(document.activeElement) &&
          scroller.querySelector(`[data-line="${chosen}"]`);
      const top = before ?
          before.getBoundingClientRect().top :
          scroller.getBoundingClientRect().top + scroller.clientHeight / 4;
      picker.selectedIndex = index;
      back.hidden = !chosen;
      fill(remark, [
        file.why_no_text ?
            sentence(`${
                file.why_no_text}, so its figures are shown without the text`) :
            file.path
      ]);
      fill(scroller, [
        fileTable(run, index, chosen, !!whole),
        hasCounters && make('p.caption', [run.margin_legend])
      ]);
      const row =
          scroller.querySelector('.chosen') || scroller.querySelector('.leads');
      if (!row) return;
      scroller.scrollTop += row.getBoundingClientRect().top - top;
      if (chosen)
        (row.querySelector('a') || scroller).focus({preventScroll: true});
      else
        scroller.focus();
    },
  };
}
