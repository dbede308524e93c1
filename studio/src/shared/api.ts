import type * as T from "./types";

/** Its message names the cause and the fix. Status 409 means that the file changed on disk. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function send<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
  const raw = body instanceof Blob;
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { "content-type": raw ? "application/octet-stream" : "application/json" },
    body: raw ? body : JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new ApiError(reply.error.message, response.status);
  return reply;
}

const file = (folder: T.Folder, name: string) => `files/${folder}/${encodeURIComponent(name)}`;

export const api = {
  revision: () => send<{ revision: string }>("GET", "revision"),
  library: () => send<T.Library>("GET", "library"),
  models: () => send<T.Models>("GET", "models"),

  read: (folder: T.Folder, name: string) => send<T.WorkspaceFile>("GET", file(folder, name)),
  /** `etag` is that of the text that was edited, or null for a new name. */
  save: (folder: T.Folder, name: string, text: string, etag: string | null) =>
    send<T.WorkspaceFile>("PUT", file(folder, name), { text, etag }),

  check: (draft: T.Draft) => send<T.Checked>("POST", "check", draft),
  /** The exact messages of a node's first turns, with simulated replies before them and with unsaved edits. */
  preview: (
    draft: T.Draft,
    node: string,
    task: T.Task,
    edits: Partial<Record<T.Folder, Record<string, string>>>,
  ) =>
    send<{ turns: { agent: string; messages: T.Message[] }[] }>("POST", "preview", {
      draft,
      node,
      task,
      edits,
    }),
  export: (draft: T.Draft, format: "mermaid" | "python") =>
    send<{ text: string }>("POST", "export", { draft, format }),

  /** With an earlier run's seed, only the calls that changed are paid for. */
  ask: (draft: T.Draft, task: T.Task, model: string | null, seed: number | null) =>
    send<{ id: string }>("POST", "runs", { draft, task, model, seed }),
  runs: () => send<{ runs: T.RunEntry[] }>("GET", "runs"),
  run: (id: string, cursor = 0) => send<T.AskRun | T.ExperimentRun>("GET", `runs/${id}?cursor=${cursor}`),
  /** The whole conversation that a turn's author was sent. */
  shown: (id: string, turn: string) =>
    send<{ messages: T.Message[] }>("GET", `runs/${id}/shown?turn=${encodeURIComponent(turn)}`),
  stop: (id: string) => send<object>("POST", `runs/${id}/stop`, {}),
  reply: (id: string, reply: T.PersonReply) => send<object>("POST", `runs/${id}/reply`, reply),

  /** The file then stands in `library.data` under the name given back. */
  upload: (data: File) => send<T.Upload>("POST", `uploads?name=${encodeURIComponent(data.name)}`, data),
  estimate: (comparison: T.Comparison) => send<T.Estimate>("POST", "estimate", comparison),
  compare: (comparison: T.Comparison) => send<{ id: string }>("POST", "experiments", comparison),
  reportUrl: (id: string, theme: string) => `/api/runs/${id}/report?theme=${theme}`,
  csvUrl: (id: string) => `/api/runs/${id}/answers.csv`,
};
