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
const ARITHMETIC = ['FP32', 'FP64', 'tensor cores, 16-bit'];
const LABEL_SIZE = 12;
const LONGEST_LABEL = 36;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/**
 * @typedef {{peak: number, memory: number, name: string, isUsed: boolean}}
 * Roof
 */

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
 * The most that the device allows at the point's intensity; 0 if unknown.
 * @param {RooflinePoint} point
 */
function roofAt(point) {
  const peak = point.peak_operations_per_s[point.arithmetic];
  const roof = Math.min(peak, point.peak_bytes_per_s * intensityOf(point)) || 0;
  // Requests that caches serve are not held to device memory's bandwidth.
  return point.is_from_probes && rateOf(point) > roof ? peak : roof;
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

/** Finds places for labels that overlap no point and no other label. */
class LabelPlacer {
  /** @param {Box[]} taken */
  constructor(taken) {
    this.taken = taken;
    this.pen = /** @type {CanvasRenderingContext2D} */ (
        document.createElement('canvas').getContext('2d'));
    this.pen.font =
        `${LABEL_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  }

  /**
   * Takes the first of some spots that is free, and returns its box.
   * @param {string} text
   * @param {Array<[number, number, number]>} spots For each: x, the middle of
   *     the text's height, and the fraction of its width that is left of x.
   */
  place(text, spots) {
    const width = this.pen.measureText(text).width * 1.04 + 4;
    const box = spots
                    .map(([x, y, before]) => ({
                           left: x - before * width,
                           right: x + (1 - before) * width,
                           top: y - 8,
                           bottom: y + 8
                         }))
                    .find(own => this.isFree(own));
    if (box) this.taken.push(box);
    return box;
  }

  /** @param {Box} own */
  isFree(own) {
    return own.left >= PLOT.left && own.right <= PLOT.width && own.top >= 0 &&
        own.bottom <= PLOT.bottom &&
        this.taken.every(
            other => own.right <= other.left || other.right <= own.left ||
                own.bottom <= other.top || other.bottom <= own.top);
  }
}

/**
 * @param {string} text
 * @param {Box} box
 */
function labelIn(text, box) {
  return plotLabel(text, (box.left + box.right) / 2, box.bottom - 4, 'middle');
}

/**
 * @param {RooflinePoint[]} points
 * @return {Roof[]}
 */
function roofsOf(points) {
  /** @type {Map<string, Roof>} */
  const roofs = new Map();
  for (const {
         peak_operations_per_s: peaks,
         peak_bytes_per_s: memory,
         arithmetic
       } of points) {
    peaks.forEach((peak, at) => {
      const key = `${peak}/${memory}`;
      const isUsed = at === arithmetic || !!roofs.get(key)?.isUsed;
      if (peak && memory)
        roofs.set(key, {peak, memory, name: ARITHMETIC[at], isUsed});
    });
  }
  return [...roofs.values()].sort((a, b) => b.peak - a.peak);
}

/**
 * A point whose label finds no room is known by its row's number in the table.
 * @param {RooflinePoint} point
 * @param {number} number
 * @param {number} x
 * @param {number} y
 * @param {LabelPlacer} placer
 */
function plottedPoint(point, number, x, y, placer) {
  /** @type {Array<[number, number, number]>} */
  const spots = [0, 18, -18, 34, -34, 50, -50, 66].flatMap(
      down => [
          [x + 9 + Math.abs(down) / 2, y + down, 0],
          [x - 9 - Math.abs(down) / 2, y + down, 1]]);
  const named = point.short.length > LONGEST_LABEL ?
      `${number} ${point.short.slice(0, LONGEST_LABEL - 1)}…` :
      `${number} ${point.short}`;
  const roomy = placer.place(named, spots);
  const box = roomy || placer.place(String(number), spots);
  return shape(
      'a', addressOf(point.place) ? {href: addressOf(point.place)} : {}, [
        shape('title', {}, [`${point.short} at ${point.place.label}: ${
                               rateText(rateOf(point))}`]),
        !!box && shape('path', {
          class: 'leader',
          d: `M${x} ${y}L${box.left > x ? box.left : box.right} ${
              (box.top + box.bottom) / 2}`
        }),
        shape('circle', {cx: x, cy: y, r: 6}),
        !!box && labelIn(roomy ? named : String(number), box),
      ]);
}

/** @param {RooflinePoint[]} all */
function rooflinePlot(all) {
  const points = all.filter(point => point.operations && point.bytes);
  const roofs = roofsOf(points);
  /** @param {Roof} roof */
  const ridgeOf = roof => roof.peak / roof.memory;
  const x = decadeAxis(
      [
        ...points.map(intensityOf),
        ...roofs.flatMap(roof => [ridgeOf(roof) / 10, ridgeOf(roof) * 4])
      ],
      PLOT.left, PLOT.right);
  const y = decadeAxis(
      [
        ...points.map(rateOf),
        ...roofs.flatMap(roof => [roof.memory * x.ticks[0] * 2, roof.peak])
      ],
      PLOT.bottom, PLOT.top);
  const centres = points.map(
      point => [x.place(intensityOf(point)), y.place(rateOf(point))]);
  const placer = new LabelPlacer(centres.map(
      ([left, top]) =>
          ({left: left - 7, right: left + 7, top: top - 7, bottom: top + 7})));
  const roofParts = roofs.flatMap(roof => {
    const [ridge, top] = [x.place(ridgeOf(roof)), y.place(roof.peak)];
    const text = `${roof.name}: ${rateText(roof.peak)}`;
    const box = placer.place(
        text,
        [0, 1, 2, 3].flatMap(
            step => [-10, 10].map(
                down => /** @type {[number, number, number]} */ (
                    [PLOT.right - 4 - 130 * step, top + down, 1]))));
    return [
      shape(
          'path', {
            class: roof.isUsed ? 'roof' : 'roof unused',
            d: `M${PLOT.left} ${y.place(roof.memory * x.ticks[0])}L${ridge} ${
                top}H${PLOT.right}`
          },
          [shape(
              'title', {},
              [`${text}, memory ${numberText(roof.memory / 1e9)} GB/s`])]),
      !!box && labelIn(text, box)
    ];
  });
  return shape(
      'svg', {viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, class: 'roofline'}, [
        ...plotGrid(x, y),
        ...roofParts,
        ...points.map(
            (point, at) => plottedPoint(
                point, all.indexOf(point) + 1, centres[at][0], centres[at][1],
                placer)),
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
  const isPlotted = run.roofline.some(point => point.operations && point.bytes);
  const memory = [
    ...new Set(run.roofline.map(point => point.peak_bytes_per_s))
  ].filter(Boolean).map(peak => `${numberText(peak / 1e9)} GB/s`);
  const titles = [
    'th.figure No.', 'th.text Line', 'th.text Kernel', 'th.text Arithmetic',
    'th.figure Rate', 'th.figure Per byte', 'th.figure Of its roof',
    'th.wide Limit'
  ];
  const rows = run.roofline.map((point, at) => leadingTo(make('tr', [
    make('td.figure', [String(at + 1)]),
    make('td', [placeLink(point.place)]),
    make('td', [point.short]),
    make('td', [point.operations ? ARITHMETIC[point.arithmetic] : '']),
    make('td.figure', [point.operations ? `${point.arithmetic === 2 ? '~' : ''}${rateText(rateOf(point))}` : 'no arithmetic']),
    make('td.figure', [point.bytes ? numberText(intensityOf(point)) : 'no traffic']),
    make('td.figure', [percentText(rateOf(point), roofAt(point))]),
    make('td.wide', [point.is_from_probes ? 'from kernel probes: its bytes are those that it asks for, and caches may serve them' : point.bound]),
  ]), point.place));
  return {
    element: make('div.page', [
      isPlotted && card(memory.length ? `Roofline, with device memory at ${memory.join(' and ')}` : 'Roofline', [rooflinePlot(run.roofline)]),
      make('div.card.flush', [make('table.totals', [
        make('thead', [make('tr', titles.map(title => make(title.split(' ')[0], [title.slice(title.indexOf(' ') + 1)])))]),
        make('tbody', rows),
      ])]),
    ]),
  };
}
