// The timeline's events, by row. Those of a row are in order and never overlap.

const SEQUENCES = 2 ** 36;

/** @param {number} value */
export function unzigzag(value) {
  return value % 2 ? -(value + 1) / 2 : value / 2;
}

/**
 * The first index whose value is not below the limit.
 * @param {Float64Array} sorted
 * @param {number} limit
 */
export function firstFrom(sorted, limit, low = 0) {
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < limit)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/** An item is one event, or a group of short ones. */
export class EventRow {
  /**
   * @param {TrackFacts} track
   * @param {number} size
   * @param {() => number} next Gives the next field.
   */
  constructor(track, size, next) {
    this.track = track;
    this.size = size;
    this.start = new Float64Array(size);
    this.end = new Float64Array(size);
    this.count = new Uint32Array(size);
    this.bytes = new Float64Array(size);
    this.subject = new Uint32Array(size);
    this.detail = new Float64Array(size);
    this.link = new Float64Array(size);
    /** Of the items before each; for memory, each item's highest level. */
    this.weight = new Float64Array(size + 1);
    /** Likewise, the items that a search has found. */
    this.found = new Uint32Array(size + 1);
    /** Where it is drawn. */
    this.top = 0;
    this.height = 0;
    for (let at = 0, now = 0, sequence = 0; at < size; ++at) {
      this.start[at] = now += next();
      this.end[at] = now += next();
      this.count[at] = next();
      if (track.role === 'memory')
        this.weight[at] = next();
      else
        this.weight[at + 1] = this.weight[at] + now - this.start[at] - next();
      this.bytes[at] = next();
      this.subject[at] = next();
      this.detail[at] = next();
      const thread = next();
      if (thread)
        this.link[at] = thread * SEQUENCES + (sequence += unzigzag(next()));
    }
    this.peak = track.role === 'memory' ?
        this.weight.reduce((most, bytes) => Math.max(most, bytes), 1) :
        0;
  }

  /**
   * The time in events up to a moment.
   * @param {number} ns
   */
  busyBefore(ns) {
    const at = firstFrom(this.end, ns);
    if (at === this.size || this.start[at] >= ns) return this.weight[at];
    const part = (ns - this.start[at]) / (this.end[at] - this.start[at]);
    return this.weight[at] + part * (this.weight[at + 1] - this.weight[at]);
  }

  /**
   * The index of the item nearest in time.
   * @param {number} ns
   */
  nearest(ns) {
    const after = Math.min(firstFrom(this.end, ns), this.size - 1);
    return after && ns - this.end[after - 1] < this.start[after] - ns ?
        after - 1 :
        after;
  }
}

/** @typedef {{row: EventRow, at: number}} Item */

export class Events {
  /**
   * @param {TimelineFacts} facts
   * @param {Uint8Array} bytes
   */
  constructor(facts, bytes) {
    let offset = 0;
    const next = () => {
      let value = 0;
      for (let scale = 1;; scale *= 128) {
        const byte = bytes[offset++];
        value += (byte & 127) * scale;
        if (!(byte & 128)) return value;
      }
    };
    this.facts = facts;
    this.rows = facts.tracks.flatMap(
        track => track.sizes.map(size => new EventRow(track, size, next)));
    this.slices = this.rows.filter(row => row.track.role !== 'memory');
    this.isSearching = false;
  }

  /**
   * From the first start to the last end.
   * @param {EventRow[]} rows
   */
  spanOf(rows) {
    const from =
        rows.reduce((least, row) => Math.min(least, row.start[0]), Infinity);
    const to =
        rows.reduce((most, row) => Math.max(most, row.end[row.size - 1]), 0);
    return [Math.max(from, this.facts.from_ns), Math.min(to, this.facts.to_ns)];
  }

  /**
   * The share of each of some steps in which the average device was busy.
   * @param {number} from
   * @param {number} step
   * @param {number} count
   */
  busyShares(from, step, count) {
    const {busy_ns: bins, busy_step_ns: width, from_ns: origin} = this.facts;
    const shares = new Float64Array(count);
    const whole = step * Math.max(this.facts.device_count, 1);
    bins.forEach((busy, bin) => {
      const start = (origin + bin * width - from) / step;
      const end = start + width / step;
      for (let at = Math.max(0, Math.floor(start)); at < Math.min(end, count); ++at) {
        const part = (Math.min(end, at + 1) - Math.max(start, at)) / (end - start);
        shares[at] += busy * part / whole;
      }
    });
    return shares;
  }

  /**
   * Returns how many items it found.
   * @param {((subject: Named) => boolean)|null} isWanted
   */
  search(isWanted) {
    this.isSearching = !!isWanted;
    const wanted = Uint8Array.from(
        this.facts.subjects,
        subject => Number(!!isWanted && isWanted(subject)));
    let count = 0;
    for (const {size, found, subject} of this.slices) {
      for (let at = 0; at < size; ++at)
        found[at + 1] = found[at] + wanted[subject[at]];
      count += found[size];
    }
    return count;
  }

  /**
   * The found item after another, or before it, round the run's ends.
   * @param {Item|null} from
   * @param {number} step 1 or -1.
   * @return {Item|null}
   */
  nextFound(from, step) {
    const fromNs = from ? from.row.start[from.at] : -step * Infinity;
    const fromRow = from ? this.slices.indexOf(from.row) : 0;
    let best = null;
    for (const [index, row] of this.slices.entries()) {
      // Of items that start together, the upper one is first.
      let at = firstFrom(row.start, index < fromRow ? fromNs + 0.5 : fromNs) -
          (step < 0 ? 1 : 0);
      if (from && index === fromRow) at = from.at + step;
      while (at >= 0 && at < row.size && row.found[at + 1] === row.found[at])
        at += step;
      if (at < 0 || at >= row.size) continue;
      const lead = best ? step * (best.row.start[best.at] - row.start[at]) : 1;
      if (lead > 0 || (lead === 0 && step < 0)) best = {row, at};
    }
    return best || (from && this.nextFound(null, step));
  }

  /**
   * A call's device work, or the call of some work, earliest first.
   * @param {Item} item
   */
  linkedTo({row: own, at: index}) {
    const link = own.link[index];
    /** @type {Item[]} */
    const items = [];
    for (const row of link ? this.slices : []) {
      if (row.track.role === own.track.role) continue;
      for (let at = -1; (at = row.link.indexOf(link, at + 1)) >= 0;)
        items.push({row, at});
    }
    return items.sort((a, b) => a.row.start[a.at] - b.row.start[b.at]);
  }
}
