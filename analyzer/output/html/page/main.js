// Starts the page, and shows the view that the URL's fragment names.
import {embedded} from './data.js';
import {byId, fill, having, make} from './dom.js';
import {filteredRun, startFilterBar} from './filter.js';
import {flameView} from './flame.js';
import {jobView} from './job.js';
import {link} from './navigation.js';
import {overviewView} from './overview.js';
import {rooflineView} from './roofline.js';
import {sourceView} from './source.js';
import {tablesView} from './tables.js';
import {timelineView} from './timeline.js';

function startTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  /** @param {boolean} isDark */
  const use = isDark => {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    byId('theme').textContent = isDark ? 'Light' : 'Dark';
    dispatchEvent(new Event('themechange'));
  };
  use(system.matches);
  system.addEventListener('change', () => use(system.matches));
  byId('theme').addEventListener(
      'click', () => use(document.documentElement.dataset.theme !== 'dark'));
}

/** @param {Run} run */
function showHeading(run) {
  const start =
      new Date(run.start_unix_ms).toISOString().slice(0, 19).replace('T', ' ');
  document.title = `${run.program} – gpuinstr`;
  byId('title').textContent = run.program;
  byId('subtitle').textContent =
      [...new Set(run.devices), run.host, `${start} UTC`].join(' · ');
}

/**
 * Returns a function that brings the views up to date with a new filter.
 * @param {Array<[string, string, () => View]>} makers Name, title and maker.
 */
function startViews(makers) {
  const tabs = makers.map(
      ([name, title, create], at) => ({
        name,
        create,
        tab: having(link(`#${name}`, [title]), {title: `Key: ${at + 1}`}),
        view: /** @type {View|null} */ (null),
        focus: /** @type {Element|null} */ (null),
      }));
  fill(byId('tabs'), tabs.map(({tab}) => tab));
  fill(byId('views'), []);
  let current = tabs[0];
  const follow = () => {
    const [name, ...words] = location.hash.slice(1).split('/');
    // Mark each history entry as seen. Back and Forward restore that state,
    // which tells a return from a new visit.
    const isReturn = history.state === 'seen';
    history.replaceState('seen', '');
    current.focus = document.activeElement;
    current = tabs.find(next => next.name === name) || tabs[0];
    const isNew = !current.view;
    if (!current.view)
      byId('views').append((current.view = current.create()).element);
    for (const next of tabs) {
      having(next.tab, {'aria-current': String(next === current)});
      // An inactive view stays in the layout, so that it keeps its scroll
      // position.
      if (next.view)
        next.view.element.classList.toggle('away', next !== current);
    }
    byId('tip').hidden = true;
    const {element} = current.view;
    const last = element.contains(current.focus) ?
        current.focus :
        having(element, {tabindex: -1});
    /** @type {HTMLElement} */ (last).focus({preventScroll: true});
    // If the URL has nothing after the view's name, an existing view stays as
    // the user left it.
    if (current.view.show && (isNew || isReturn || words.length))
      current.view.show(words, isReturn && !isNew);
  };
  addEventListener('hashchange', follow);
  addEventListener('keydown', event => {
    if (event.ctrlKey || event.metaKey || event.altKey ||
        /** @type {Element} */ (event.target).matches('input, select'))
      return;
    const search = current.view && current.view.element.querySelector('input');
    if (tabs[Number(event.key) - 1])
      location.hash = tabs[Number(event.key) - 1].name;
    if (event.key !== '/' || !search) return;
    event.preventDefault();
    search.select();
  });
  follow();
  /** @param {KeysTest|null} isKept */
  return isKept => {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    for (const next of tabs) {
      if (next.view && next.view.narrow) {
        next.view.narrow(isKept);
      } else if (next.view) {
        next.view.element.remove();
        next.view = null;
      }
    }
    follow();
    focused.focus();
  };
}

async function startPage() {
  startTheme();
  if (!('DecompressionStream' in window)) return;
  fill(byId('views'), [make('p.empty', ['Opening…'])]);
  const [facts, events] =
      await Promise.all([embedded('facts'), embedded('events')]);
  /** @type {Run} */
  const run = JSON.parse(new TextDecoder().decode(facts));
  showHeading(run);
  let shown = run;
  /** @type {KeysTest|null} */
  let filter = null;
  /** @type {Array<[string, string, () => View]>} */
  const makers = [
    ['overview', 'Overview', () => overviewView(shown)],
    ['timeline', 'Timeline', () => timelineView(run, events, filter)],
    ['tables', 'Tables', () => tablesView(shown)],
    ['flame', 'Flame graph', () => flameView(shown)],
    ['roofline', 'Roofline', () => rooflineView(shown)],
    ['source', 'Source', () => sourceView(shown)],
  ];
  if (run.job.length)
    makers.push(
        ['job', run.ranks > 1 ? 'Ranks' : 'Devices', () => jobView(run)]);
  const refresh = startViews(makers);
  startFilterBar(run, isKept => {
    shown = isKept ? filteredRun(run, isKept) : run;
    refresh(filter = isKept);
  });
}

startPage().catch(problem => {
  fill(byId('views'), [make('p.empty', [`This page is damaged: ${problem}`])]);
  throw problem;
});
