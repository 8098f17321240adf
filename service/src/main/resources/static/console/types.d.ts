// The parts of the service's replies that the console reads. Only the type checker loads this file.

declare function SwaggerUIBundle(settings: object): unknown;

declare module "*/uPlot.esm.js" {
  import uPlot from "uplot";
  export default uPlot;
}

type Child = Node | string | number | false | null | undefined | Child[];

/** Fills `page`, and stops its work when `signal` says that the user has left. `choice` follows its name in the URL. */
type View = (page: HTMLElement, signal: AbortSignal, choice: string) => void | Promise<void>;

interface ProblemDocument {
  title?: string;
  status?: number;
  code?: string;
  detail?: string;
  step?: string;
  field?: string;
}

/** Non-finite floats, and integers that a double would round, are strings. */
type Value = number | boolean | string;

interface Tensor {
  dtype: string;
  shape: number[];
  data?: unknown;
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
}

interface Job {
  id: string;
  status: string;
  device?: string;
  outputs?: Record<string, Tensor>;
  stored?: Record<string, TensorInfo>;
  kernels?: {name: string; steps: string[]; ms?: number; grid?: number[]; block?: number[]}[];
  timings?: Record<string, number>;
  peakBytes?: number;
  error?: ProblemDocument;
  waitingFor?: ProblemDocument;
}

interface BackgroundJob extends Job {
  progress: {done: number; total: number};
  createdAt: string;
  startedAt?: string;
  finishedAt?: string;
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
  kernels: string[];
  kernelsByDevice: Record<string, string[]>;
  example: Record<string, unknown>;
}

interface OpOption {
  name: string;
  required: boolean;
  description: string;
  schema: {type?: string; enum?: string[]};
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
