// The timeline's events, by row. Within a row, events are in order of time and
// never overlap.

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
   * @param {() => number} next Decodes the next number of the event data.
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
    /**
     * weight[i] is the total event time of the items before item i. In a memory
     * row, it is the highest level of item i instead.
     */
    this.weight = new Float64Array(size + 1);
    /** found[i] is the number of search matches before item i. */
    this.found = new Uint32Array(size + 1);
    /** The row's vertical position and height, in pixels. */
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
   * Returns the total time that the row's events take before a moment.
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
   * Returns the rows' first start and last end, clipped to the shown period.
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
   * Returns the fraction of time for which the average device was busy, in each
   * of `count` intervals of `step` ns that begin at `from`.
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
      for (let at = Math.max(0, Math.floor(start)); at < Math.min(end, count);
           ++at) {
        const part =
            (Math.min(end, at + 1) - Math.max(start, at)) / (end - start);
        shares[at] += busy * part / whole;
      }
    });
    return shares;
  }

  /**
   * Marks the items whose subject is wanted, and returns their number.
   * @param {((subject: EventSubject) => boolean)|null} isWanted
   */
  search(isWanted) {
    this.isSearching = !!isWanted;
    const wanted = Uint8Array.from(
        this.facts.subjects,
        subject => Number(!!isWanted && isWanted(subject)));
    let count = 0;
    for (const {size, found, subject, track} of this.slices) {
      for (let at = 0; at < size; ++at)
        found[at + 1] = found[at] + wanted[subject[at]];
      // The ranges under a stream repeat those of the host.
      count += track.role === 'ranges' ? 0 : found[size];
    }
    return count;
  }

  /**
   * Returns the next or previous search match, wrapping around at the ends of
   * the run.
   * @param {Item|null} from
   * @param {number} step 1 or -1.
   * @return {Item|null}
   */
  nextFound(from, step) {
    const fromNs = from ? from.row.start[from.at] : -step * Infinity;
    const fromRow = from ? this.slices.indexOf(from.row) : 0;
    let best = null;
    for (const [index, row] of this.slices.entries()) {
      if (row.track.role === 'ranges') continue;
      // Among items that start together, the one in the upper row comes first.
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
   * Returns the device work that a call issued, earliest first. For device
   * work, returns the call that issued it.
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
