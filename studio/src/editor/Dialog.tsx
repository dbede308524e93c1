import "./dialog.css";
import { X } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  size?: "small" | "medium" | "large";
  badge?: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, size = "medium", badge, onClose, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-first]")?.focus();
    return () => dialog?.close();
  }, []);
  return createPortal(
    <dialog
      ref={element}
      className={`ed-dialog ${size}`}
      aria-label={title}
      // The owner decides, since it may have edits to ask about.
      onKeyDown={(event) => {
        if (event.key !== "Escape" || event.defaultPrevented) return;
        event.preventDefault();
        onClose();
      }}
      onCancel={(event) => {
        event.stopPropagation();
        onClose();
      }}
    >
      <div className="ed-dialog-head">
        <h2>{title}</h2>
        {badge}
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>,
    document.body,
  );
}
