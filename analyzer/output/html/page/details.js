// The details of one timeline event, shown beside an excerpt of its source.
import {Listing} from './code.js';
import {button, factList, make, nameLabel} from './dom.js';
import {unzigzag} from './events.js';
import {bytesText, countOf, countText, momentText, numberText, timeText} from './format.js';
import {leadingTo, placeLink} from './navigation.js';

const EXCERPT_REACH = 4;

/**
 * @param {Run} run
 * @param {import('./events.js').Item} item
 */
function eventFacts(run, {row, at}) {
  const subject = run.timeline.subjects[row.subject[at]];
  const [ns, bytes, detail] =
      [row.end[at] - row.start[at], row.bytes[at], row.detail[at]];
  const isWork = row.track.role === 'stream';
  /** @type {Fact[]} */
  const facts = [
    ['start', momentText(row.start[at], 1000)], ['duration', timeText(ns)],
    ['on', row.track.name]
  ];
  if (bytes) facts.push(['bytes', bytesText(bytes)]);
  if (row.count[at] > 1) {
    facts.push(
        ['events', countText(row.count[at])],
        ['time in them', timeText(row.weight[at + 1] - row.weight[at])]);
    return facts;
  }
  if (bytes && isWork && ns && !subject.is_mapping)
    facts.push(['bandwidth', `${numberText(bytes / ns)} GB/s`]);
  if (detail)
    facts.push(...isWork ? run.timeline.shapes[detail - 1] : [
      /** @type {Fact} */ (['error', String(unzigzag(detail))])
    ]);
  if (subject.range) facts.push(['range', subject.range]);
  if (subject.name !== subject.short) facts.push(['full name', subject.name]);
  return facts;
}

/**
 * @param {Run} run
 * @param {Place|null} place
 */
function excerpt(run, place) {
  if (!place || place.file === null) return null;
  const file = run.files[place.file];
  const listing = new Listing(
      run, file,
      file.marks.filter(
          ({line}) => Math.abs(line - place.line) <= EXCERPT_REACH));
  const body = make('tbody');
  for (let line = place.line - EXCERPT_REACH;
       line <= place.line + EXCERPT_REACH; ++line) {
    if (line !== place.line && (line < 1 || line > file.text.length)) continue;
    body.appendChild(listing.line(line))
        .classList.toggle('chosen', line === place.line);
  }
  return leadingTo(
      make('div.excerpt', [make('table.listing', [listing.heading(), body])]),
      place);
}

/**
 * @param {Run} run
 * @param {import('./events.js').Item} item
 */
export function eventTip(run, {row, at}) {
  const {short, place} = run.timeline.subjects[row.subject[at]];
  return [
    make(
        'b',
        [row.count[at] > 1 ?
             `${countText(row.count[at])} events, such as ${short}` :
             short]),
    make('p', [`${timeText(row.end[at] - row.start[at])} at ${
                  place ? place.label : ''}`])
  ];
}

/**
 * @param {Run} run
 * @param {import('./events.js').Item} item
 * @param {import('./events.js').Item[]} linked
 * @param {() => void} followLink
 */
export function eventDetails(run, item, linked, followLink) {
  const {row, at} = item;
  const subject = run.timeline.subjects[row.subject[at]];
  const facts = eventFacts(run, item);
  const isWork = row.track.role === 'stream';
  if (linked.length) {
    const delay =
        (isWork ? 1 : -1) * (row.start[at] - linked[0].row.start[linked[0].at]);
    facts.splice(3, 0, ['from call to start', timeText(Math.max(delay, 0))]);
  }
  const linkText = isWork ?
      'Go to its call' :
      `Go to its work${
          linked.length > 1 ? `: ${countOf(linked.length, 'operation')}` : ''}`;
  return [
    make(
        'div.about',
        [
          make(
              'p.lead',
              [
                row.count[at] > 1 && 'A group, such as', nameLabel(subject),
                placeLink(subject.place),
                linked.length > 0 && button(linkText, followLink)
              ]),
          factList(facts),
        ]),
    excerpt(run, subject.place),
  ];
}
