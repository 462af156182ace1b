// The types of the data that PageData.cpp and TimelineData.cpp write. All
// strings have had unprintable characters escaped.

interface Place {
  label: string;
  /** An index into Run.files. */
  file: number|null;
  line: number;
}

interface Named {
  name: string;
  short: string;
  kind: string;
  place: Place|null;
}

type Fact = [string, string];

interface Histogram {
  edges: number[];
  counts: number[];
}

interface Totals extends Named {
  calls: number;
  failed: number;
  device_calls: number;
  device_mean_ns: number|null;
  device_ns: number|null;
  host_ns: number|null;
  device_estimated: boolean;
  host_estimated: boolean;
  bytes: number|null;
  gb_per_s: number|null;
  facts: Fact[];
  histogram: Histogram|null;
  /** In the table of ranges, the index of the enclosing range. */
  parent?: number|null;
}

/** A line of the overview, or with a level above 0, one of its callers. */
interface RankedEntry extends Named {
  ns: number;
  estimated: boolean;
  level: number;
  /** How many rows of the table by line it stands for. */
  rows: number;
}

type Index = number|null;

/**
 * Indices into the tables by line, name, range and stream, and into Run.flame;
 * a rank; and an index into Run.devices.
 */
type Keys = [Index, Index, Index, Index, number, number | null, Index];

/**
 * Keys, calls, failed calls, timed calls, device time, host time, bytes, and
 * the bytes and time that make up the bandwidth.
 */
type Part = [
  Keys, number, number, number, number | null, number | null, number | null,
  number, number
];

interface Finding {
  rule: string;
  is_fault: boolean;
  summary: string;
  evidence: string;
  change: string;
  saving_ns: number|null;
  line: Index;
  place: Place;
}

interface FlameNode extends Named {
  parent: number;
  ns: number;
}

/** A peak of 0 is unknown. */
interface RooflinePoint {
  short: string;
  place: Place;
  line: Index;
  /** An index into the peaks: FP32, FP64 or tensor cores. */
  arithmetic: number;
  operations: number;
  bytes: number;
  is_from_probes: boolean;
  ns: number;
  bound: string;
  peak_bytes_per_s: number;
  peak_operations_per_s: number[];
}

interface Mark {
  line: number;
  figures: string[];
  remarks: string[];
  device_ns: number;
}

interface SourceFile {
  name: string;
  path: string;
  why_no_text: string;
  text: string[];
  marks: Mark[];
}

interface TrackFacts {
  name: string;
  role: 'thread'|'stream'|'ranges'|'memory';
  lane: number;
  process: string;
  device: string;
  /** The number of items in each of its rows. */
  sizes: number[];
}

interface EventSubject extends Named {
  range: string;
  keys: Keys;
  is_mapping: boolean;
}

interface TimelineFacts {
  why_empty: string;
  tracks: TrackFacts[];
  subjects: EventSubject[];
  shapes: Fact[][];
  /** Four numbers per message: send row and time, receive row and time. */
  messages: number[];
  one_message_in: number;
  events: number;
  outside: number;
  group_ns: number;
  busy_ns: number[];
  busy_step_ns: number;
  device_count: number;
  from_ns: number;
  to_ns: number;
  stopped_ns: number|null;
}

interface PathShare extends Named {
  ns: number;
}

interface CriticalPath {
  /** The longest first. */
  shares: PathShare[];
  from_ns: number;
  /** Two numbers per stretch, which follow each other: length and share. */
  stretches: number[];
}

/** A table whose first row holds the column titles. */
interface JobTable {
  title: string;
  rows: Array<{figures: string[], texts: string[]}>;
  more: number;
}

interface Run {
  program: string;
  host: string;
  processes: number;
  devices: string[];
  start_unix_ms: number;
  wall_ns: number;
  busy_ns: number|null;
  peak_bytes: number|null;
  notes: string[];
  unfinished:
      Array<{short: string, launches: number, oldest_ns: number, place: Place}>;
  advice: {findings: Finding[], notes: string[]};
  tables: Record<string, Totals[]>;
  /** Null while the reader has set a filter. */
  ranking: Record<string, RankedEntry[]>|null;
  parts: Part[];
  is_opencl: boolean;
  ranks: number;
  job: JobTable[];
  /** Null if there is none, or while the reader has set a filter. */
  path: CriticalPath|null;
  flame: FlameNode[];
  roofline: RooflinePoint[];
  margin_titles: string[];
  margin_legend: string;
  files: SourceFile[];
  timeline: TimelineFacts;
}

/** A tab. `show` gets the parts of the URL that follow the tab's name. */
interface View {
  element: HTMLElement;
  show?: (words: string[], isReturn: boolean) => void;
  /**
   * A view that has this is kept when the filter changes, and not made anew.
   */
  narrow?: (isKept: KeysTest|null) => void;
}

type KeysTest = (keys: Keys) => boolean;

type Content = Node|string|null|false;
