import { Search } from "lucide-react";
import type { ComponentProps } from "react";

export function SearchBox(props: ComponentProps<"input">) {
  return (
    <label className="ed-search">
      <Search size={14} aria-hidden />
      <input className="input" type="search" {...props} />
    </label>
  );
}
