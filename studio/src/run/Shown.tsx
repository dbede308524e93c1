import { useEffect, useState } from "react";
import { api } from "../shared/api";
import type { Message } from "../shared/types";
import { PlainText } from "./PlainText";

/** The messages that a turn's author was sent, as they were sent. */
export function Shown({ runId, turnId }: { runId: string; turnId: string }) {
  const [{ messages, error }, setReply] = useState<{ messages?: Message[]; error?: string }>({});
  useEffect(() => {
    api.shown(runId, turnId).then(setReply, (failure) => setReply({ error: failure.message }));
  }, [runId, turnId]);
  if (error) return <p className="notice bad">{error}</p>;
  if (!messages) return <p className="muted">Loading…</p>;
  if (!messages.length) return <p className="muted">This turn took no call, so nothing was sent.</p>;
  return messages.map(({ role, content }, place) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a message has no identity but its place
    <div key={place} className="shown-message" data-role={role}>
      <b>{role}</b>
      <PlainText text={content} />
    </div>
  ));
}
