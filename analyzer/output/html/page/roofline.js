// The roofline view, which plots each kernel's arithmetic rate against the
// limits of its device.
import {card, emptyView, make, shape} from './dom.js';
import {mostOf, numberText, percentText, scaledText} from './format.js';
import {addressOf, leadingTo, placeLink} from './navigation.js';

const PLOT = {
  width: 1000,
  height: 440,
  left: 100,
  right: 980,
  top: 16,
  bottom: 392
};
const LABELLED_POINTS = 12;

/** @param {number} perSecond */
function rateText(perSecond) {
  return scaledText(
      perSecond,
      ['', 'k', 'M', 'G', 'T', 'P'].map(prefix => `${prefix}FLOP/s`));
}

/** @param {RooflinePoint} point */
const rateOf = point => point.operations / point.ns * 1e9;
/** @param {RooflinePoint} point */
const intensityOf = point => point.operations / point.bytes;

/**
 * The most that the device allows at this intensity; 0 if unknown.
 * @param {RooflinePoint} point
 */
function roofAt(point, intensity = intensityOf(point)) {
  return Math.min(
             point.peak_operations_per_s, point.peak_bytes_per_s * intensity) ||
      0;
}

/**
 * A logarithmic axis over whole decades.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function decadeAxis(values, from, to) {
  const low =
      Math.floor(Math.log10(1 / mostOf(values, value => 1 / value) / 2));
  const high = Math.ceil(Math.log10(mostOf(values, value => value) * 1.3));
  return {
    ticks: Array.from(
        {length: Math.min(high - low + 1, 40) || 0},
        (_, at) => 10 ** (low + at)),
    /** @param {number} value */
    place: value =>
        from + (to - from) * (Math.log10(value) - low) / (high - low),
  };
}

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {string} anchor
 */
function plotLabel(text, x, y, anchor) {
  return shape('text', {x, y, 'text-anchor': anchor}, [text]);
}

/**
 * @param {ReturnType<decadeAxis>} x
 * @param {ReturnType<decadeAxis>} y
 */
function plotGrid(x, y) {
  return [
    ...x.ticks.flatMap(
        tick =>
            [shape('path', {
               class: 'grid',
               d: `M${x.place(tick)} ${PLOT.top}V${PLOT.bottom}`
             }),
             plotLabel(
                 String(Number(tick.toPrecision(1))), x.place(tick),
                 PLOT.bottom + 18, 'middle'),
  ]),
    ...y.ticks.flatMap(
        tick =>
            [shape('path', {
               class: 'grid',
               d: `M${PLOT.left} ${y.place(tick)}H${PLOT.right}`
             }),
             plotLabel(
                 rateText(tick).replace(/\.0+/, ''), PLOT.left - 8,
                 y.place(tick) + 4, 'end'),
  ]),
    plotLabel(
        'operations for each byte of device memory traffic',
        (PLOT.left + PLOT.right) / 2, PLOT.height - 6, 'middle'),
  ];
}

/** @param {RooflinePoint[]} points */
function rooflinePlot(points) {
  const roofs = [
    ...new Map(
        points.filter(point => roofAt(point))
            .map(
                point =>
                    [`${point.peak_operations_per_s}/${point.peak_bytes_per_s}`,
                     point]))
        .values()
  ];
  /** @param {RooflinePoint} roof */
  const ridgeOf = roof => roof.peak_operations_per_s / roof.peak_bytes_per_s;
  const x = decadeAxis(
      [
        ...points.map(intensityOf),
        ...roofs.flatMap(roof => [ridgeOf(roof) / 10, ridgeOf(roof) * 4])
      ],
      PLOT.left, PLOT.right);
  const y = decadeAxis(
      [
        ...points.map(rateOf),
        ...roofs.flatMap(
            roof => [roofAt(roof, x.ticks[0]) * 2, roof.peak_operations_per_s])
      ],
      PLOT.bottom, PLOT.top);
  return shape(
      'svg', {viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, class: 'roofline'}, [
        ...plotGrid(x, y),
        ...roofs.flatMap(roof => {
          const [ridge, top] =
              [x.place(ridgeOf(roof)), y.place(roof.peak_operations_per_s)];
          const text = `${roof.is_double ? 'FP64' : 'FP32'} peak ${
              rateText(roof.peak_operations_per_s)}, memory ${
              numberText(roof.peak_bytes_per_s / 1e9)} GB/s`;
          return [
            shape('path', {
              class: 'roof',
              d: `M${PLOT.left} ${y.place(roofAt(roof, x.ticks[0]))}L${ridge} ${
                  top}H${PLOT.right}`
            }),
            plotLabel(text, PLOT.right - 6, top - 8, 'end')
          ];
        }),
        ...points.map((point, at) => {
          const [left, top] =
              [x.place(intensityOf(point)), y.place(rateOf(point))];
          return shape(
              'a', addressOf(point.place) ? {href: addressOf(point.place)} : {},
              [
                shape('title', {}, [`${point.short} at ${point.place.label}: ${
                                       rateText(rateOf(point))}`]),
                shape('circle', {cx: left, cy: top, r: 6}),
                at < LABELLED_POINTS &&
                    plotLabel(point.short, left, top + 22, 'middle'),
              ]);
        }),
      ]);
}

/**
 * @param {Run} run
 * @return {View}
 */
export function rooflineView(run) {
  if (!run.roofline.length)
    return emptyView(
        'This run has no counters of arithmetic and traffic. For a roofline of a CUDA program, use: gpuinstr run --metrics roofline');
  const plotted = run.roofline.filter(point => point.operations && point.bytes);
  const titles = [
    'th.text Line', 'th.text Kernel', 'th.figure Rate', 'th.figure Per byte',
    'th.figure Of its roof', 'th.wide Limit'
  ];
  const rows = run.roofline.map(point => leadingTo(make('tr', [
    make('td', [placeLink(point.place)]),
    make('td', [point.short]),
    make('td.figure', [point.operations ? rateText(rateOf(point)) : 'no arithmetic']),
    make('td.figure', [point.bytes ? numberText(intensityOf(point)) : 'no traffic']),
    make('td.figure', [percentText(rateOf(point), roofAt(point))]),
    make('td.wide', [point.bound]),
  ]), point.place));
  return {
    element: make('div.page', [
      plotted.length > 0 && card('Roofline, without tensor cores', [rooflinePlot(plotted)]),
      make('div.card.flush', [make('table.totals', [
        make('thead', [make('tr', titles.map(title => make(title.split(' ')[0], [title.slice(title.indexOf(' ') + 1)])))]),
        make('tbody', rows),
      ])]),
    ]),
  };
}
