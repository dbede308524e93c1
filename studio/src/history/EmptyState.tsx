import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function EmptyState({
  Icon,
  title,
  children,
}: {
  Icon: LucideIcon;
  title: string;
  children: ReactNode;
}) {
  return (
    <div className="history-empty">
      <Icon size={48} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
