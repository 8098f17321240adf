// The parts of the service's replies that the console reads. Only the type checker loads this file.

declare function SwaggerUIBundle(settings: object): unknown;

declare function CodeMirror(parent: Element, options: object): CodeMirror.Editor;

declare namespace CodeMirror {
  function resolveMode(type: string): Record<string, object>;

  interface Editor {
    on(event: "changes", handler: () => void): void;
    operation(changes: () => void): void;
    getValue(): string;
    setValue(text: string): void;
    clearHistory(): void;
    lineCount(): number;
    addLineClass(line: number, where: "wrap", name: string): void;
    removeLineClass(line: object, where: "wrap"): void;
    addLineWidget(line: number, node: Element): LineWidget;
    setCursor(line: number, column: number): void;
    scrollIntoView(place: null, margin: number): void;
    focus(): void;
    refresh(): void;
  }

  interface LineWidget {
    line: object;
    clear(): void;
  }
}

declare module "*/uPlot.esm.js" {
  import uPlot from "uplot";
  export default uPlot;
}

declare module "*/preact.module.js" {
  export * from "preact";
}

type VNode = import("preact").VNode<any>;

type Child = VNode | string | number | boolean | null | undefined | Child[];

interface Attributes {
  [handler: `on${string}`]: (event: any) => unknown;
  [name: string]: unknown;
}

interface View {
  title: string;
  lead: string;
  /** Gives the view as it is now. `choice` follows its name in the URL. It runs after every event and every reply. */
  draw(choice: string): Child;
  /** The files that it takes when they are dropped on the page. Any other goes to Tensors. */
  drops?: {suffix: string; take(file: File): void};
  /** Its work, which the view's link shows while another view is open. */
  tasks?(): {running: boolean; problem?: ProblemDocument}[];
}

/** A member of a JSON object: its name, and its value as JSON text. */
type Member = [string, string];

interface Caller {
  name: string;
  tenant: boolean;
  hasKey: boolean;
  operator: boolean;
}

interface ProblemDocument {
  title?: string;
  status?: number;
  code?: string;
  detail?: string;
  step?: string;
  field?: string;
  log?: string;
  printed?: string;
  /** The console's own: the time of a call that failed because the service was away. */
  outageAt?: number;
}

/** Non-finite floats, and integers that a double would round, are strings. */
type Value = number | boolean | string;

interface Tensor {
  dtype: string;
  shape: number[];
  data?: unknown;
  real?: unknown;
  imag?: unknown;
  href?: string;
}

interface TensorInfo {
  name: string;
  dtype: string;
  shape: number[];
  bytes: number;
  version: number;
  durable: boolean;
  updatedAt: string;
  expiresAt?: string;
  devices?: string[];
  columns?: string[];
}

interface TableColumn {
  name: string;
  holds: string;
  numeric: boolean;
}

interface Job {
  id: string;
  status: string;
  device?: string;
  outputs?: Record<string, Tensor>;
  stored?: Record<string, TensorInfo>;
  seeds?: Record<string, number>;
  warnings?: ProblemDocument[];
  kernels?: KernelRun[];
  timings?: Record<string, number>;
  peakBytes?: number;
  error?: ProblemDocument;
  waitingFor?: ProblemDocument;
  name?: string;
  /** Only the operator is told it. */
  tenant?: string;
  /** The jobs that must still succeed before this one joins the queue. */
  blockedBy?: string[];
  progress?: Progress;
  createdAt?: string;
  startedAt?: string;
  finishedAt?: string;
  expiresAt?: string;
}

interface BackgroundJob extends Job {
  progress: Progress;
  createdAt: string;
}

interface Progress {
  done: number;
  total: number;
  loop?: {step: string; iterations: number; maxIterations: number};
}

interface KernelRun {
  name: string;
  steps: string[];
  ms?: number;
  grid?: number[];
  block?: number[];
  /** The rest are those of a user's own kernel. */
  entry?: string;
  parameters?: KernelParameter[];
  architecture?: string;
  minMs?: number;
  maxMs?: number;
  registers?: number;
  sharedBytes?: number;
  spillBytes?: number;
  occupancy?: number;
  printed?: string;
  log?: string;
  ptx?: string;
}

interface KernelParameter {
  type: string;
  dtype?: string;
  pointer: boolean;
  const: boolean;
}

interface Hardware {
  summary: string;
  devices: Device[];
  backgroundJobs?: {queued: number; running: number};
}

interface Device {
  id: string;
  name: string;
  serving: boolean;
  lost: boolean;
  properties: Record<string, unknown>;
  readings: Record<string, number | undefined>;
  memory: {budgetBytes: number; usedBytes: number; residentBytes: number};
  queue: {lanes: number; runningJobs: number; waitingJobs: number};
}

interface Timing {
  op: string;
  device: string;
  jobs: number;
  phases: Record<string, {medianMs: number; p95Ms: number}>;
}

interface Op {
  name: string;
  family: string;
  summary: string;
  operands: {name: string; required: boolean; list: boolean}[];
  options: OpOption[];
  outputs: string[];
  kernels: string[];
  kernelsByDevice: Record<string, string[]>;
  example: Record<string, unknown>;
}

interface OpOption {
  name: string;
  required: boolean;
  description: string;
  schema: Schema;
}

interface Schema {
  type?: string;
  enum?: string[];
  items?: Schema;
  oneOf?: Schema[];
}

interface ProgramInfo {
  name: string;
  version: number;
  createdAt: string;
  bytes: number;
}

interface Program extends ProgramInfo {
  /** That of a model's source. A document of steps has none. */
  format?: "onnx";
  versions: number[];
  parameters: Record<string, TensorPattern>;
  outputs: Record<string, TensorPattern>;
  batches: boolean;
  reason?: string;
}

/** A word in the shape is a free extent. */
interface TensorPattern {
  dtype: string;
  shape: (number | string | null)[];
  optional?: boolean;
}

interface ProgramSource {
  inputs?: Record<string, unknown>;
  steps: StepDocument[];
  store?: Record<string, string | {name: string}>;
}

interface StepDocument {
  id: string;
  op?: string;
  program?: string;
  steps?: StepDocument[];
}

interface UsageDay {
  date: string;
  jobs: number;
  deviceSeconds: number;
  bytesIn: number;
  bytesOut: number;
}

interface TenantUsage {
  tenant: string;
  days: UsageDay[];
  storedBytes: number;
}

/** For the operator it has no `tenant`, but sums, and each of the `tenants`. */
interface Usage {
  tenant?: string;
  from: string;
  to: string;
  days: UsageDay[];
  storedBytes: number;
  quotaBytes?: number;
  tenants?: TenantUsage[];
}

interface PlotHint {
  kind: "line" | "bar";
  x: string;
  y: string;
  series?: string;
  xLabel: string;
  yLabel: string;
  logX: boolean;
  logY: boolean;
}

interface Experiment {
  name: string;
  summary: string;
  parameters: ExperimentParameter[];
  devices: string[];
  unavailable: Record<string, string>;
  plot: PlotHint;
}

interface ExperimentParameter {
  name: string;
  description: string;
  default: number | string;
  minimum?: number;
  maximum?: number;
  choices?: string[];
}

type Row = Record<string, Value | undefined>;

interface ExperimentResult {
  device: string;
  parameters: Record<string, Value>;
  rows: Row[];
  skipped: {variant: string; reason: string}[];
  finding: string;
}

interface LoadedKernel {
  device: string;
  name: string;
  variant: string;
  registers: number;
  sharedBytes: number;
  spillBytes: number;
  occupancy: number;
}
