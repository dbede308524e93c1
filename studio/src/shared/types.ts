/** What the server sends and takes. */

export type Folder = "graphs" | "agents" | "prompts" | "experiments";
export type Origin = "built-in" | "edited" | "own";
export type AnswerKind = string;
export type Calls = { least: number; most: number };

/** A JSON Schema. `format` is agent, prompt, node, tool or graph for a field that names one. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  format?: string;
  minimum?: number;
  maximum?: number;
  items?: Schema;
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  $ref?: string;
  $defs?: Record<string, Schema>;
}

export interface NodeKind {
  name: string;
  description: string;
  exits: string[];
  speaks: boolean;
  variables: string[];
  schema: Schema;
}

export interface Entry {
  name: string;
  origin: Origin;
  description: string;
}

export interface Library {
  revision: string;
  workspace: string;
  /** `nodes` are as written in the file. A broken graph has no `calls` and no `nodes`. */
  graphs: (Entry & {
    calls: Calls | null;
    params: Record<string, unknown>;
    nodes: Record<string, unknown>;
  })[];
  agents: Entry[];
  prompts: Entry[];
  tools: Entry[];
  experiments: Entry[];
  data: { name: string; description: string }[];
  kinds: NodeKind[];
  answer_kinds: AnswerKind[];
  agent_schema: Schema;
}

export interface Models {
  endpoint: string;
  /** Always ends with `sim`, the simulated model. */
  models: string[];
  default: string | null;
  error: string | null;
}

export interface WorkspaceFile {
  text: string;
  etag: string;
  origin: Origin;
  builtin: string | null;
}

export interface Problem {
  file: string;
  line: number;
  message: string;
  /** The node of this graph that has it, even when the fault lies in a prompt or an inner graph. */
  node: string | null;
  /** Whether `line` is a line of this graph's own text. */
  here: boolean;
}

export interface Checked {
  problems: Problem[];
  calls: Calls | null;
  needs_gold: boolean;
}

/** A graph as it stands in the editor, saved or not. */
export interface Draft {
  name: string;
  text: string;
  params?: Record<string, unknown>;
}

export interface Task {
  question: string;
  kind?: AnswerKind;
  choices?: string[];
  tests?: string | null;
  gold?: string | null;
}

export type Message = { role: string; content: string };
export type Usage = { prompt: number | null; completion: number | null; cached: number | null };

/** See src/moot/core/turns.py. A node within a graph node is named `outer/inner`. */
export interface Turn {
  id: string;
  node: string;
  step: number;
  index: number;
  round: number;
  type: "position" | "note" | "critique" | "verdict" | "evidence";
  panel: number;
  seat: number;
  agent: string;
  model: string;
  text: string;
  answer: string | null;
  error: string | null;
  flags: string[];
  shown: string[];
  about: string[];
  calls: string[];
  usage: Usage;
  data: Record<string, unknown>;
  /** Its calls came from the store, and cost nothing. */
  stored: boolean;
  /** The same number for equivalent answers within one run; null with no answer. */
  group: number | null;
}

export interface Outcome {
  answer: string | null;
  text: string;
  votes: Record<string, number>;
  tie: boolean;
  kind: AnswerKind;
  stop_reason: string;
  warnings: string[];
  changes: { agent: string; round: number; before: string | null; after: string | null }[];
  oracle: boolean;
  simulated: boolean;
  seconds: number;
}

export type Status = "running" | "waiting" | "done" | "failed" | "cancelled" | "unfinished";

export interface RunEntry {
  id: string;
  type: "ask" | "experiment";
  status: Status;
  started: number;
  graph: string;
  /** For an experiment, its name. */
  question: string;
  answer: string | null;
  mlflow_url: string | null;
}

export interface Cost {
  calls: number;
  tokens: number | null;
  spent_calls: number;
  spent_tokens: number | null;
  money: number | null;
}

export interface AskRun extends RunEntry {
  type: "ask";
  draft: Draft;
  task: Task;
  seed: number;
  model: string | null;
  /** The prompts that it used, by name. */
  prompts: Record<string, string>;
  visited: string[];
  node: string | null;
  /** While it runs, those that ended since the cursor given. Once it has ended, all of them. */
  turns: Turn[];
  cursor: number;
  /** Turns under way, with their text so far where the model streams. */
  open: Turn[];
  cost: Cost;
  interrupt: { node: string; message: string; text: string; answer: string | null } | null;
  result: Outcome | null;
  error: string | null;
}

export interface ExperimentRun extends RunEntry {
  type: "experiment";
  progress: {
    phase: string;
    done: number;
    total: number;
    accuracy: number | null;
    seconds_left: number | null;
  } | null;
  cost: Cost;
  has_report: boolean;
  error: string | null;
}

export interface Comparison {
  /** A name from `library.data`; or else `experiment` names a file, and the rest overrides it. */
  data?: string;
  experiment?: string;
  /** Saved graphs, each as `name` or `name:param=value,...`. */
  graphs?: string[];
  limit?: number | null;
  model?: string | null;
  baseline?: boolean;
  max_samples?: number | null;
}

export interface Estimate {
  questions: number;
  graphs: { name: string; data: string; calls: Calls; tokens: number; money: number | null }[];
  baseline_samples: number;
  calls: number;
  tokens: number;
  money: number | null;
}

export interface Upload {
  name: string;
  questions: number;
  labelled: number;
  kind: AnswerKind;
  sample: { question: string; gold: string | null }[];
}

export type PersonReply = { approve?: boolean; comment?: string; edit?: string };
