import type { LucideIcon } from "lucide-react";

type Props = { icon: LucideIcon; label: string; onClick: () => void; disabled?: boolean };

export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <button type="button" className="button ghost icon" aria-label={label} title={label} {...rest}>
      <Icon size={15} />
    </button>
  );
}
