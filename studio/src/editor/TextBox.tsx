import { type ComponentProps, useState } from "react";

type Props = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: string;
  long?: boolean;
  /** Report the text only on Enter or on leaving, for a name that must be whole. */
  whenDone?: boolean;
  onChange: (text: string) => void;
};

/** Shows what is typed until it is left, since half-typed text such as `0.` does not survive the file. */
export function TextBox({ value, long, whenDone, onChange, ...rest }: Props) {
  const [typed, setTyped] = useState<string>();
  const props = {
    className: "input",
    value: typed ?? value,
    onChange: ({ target }: { target: { value: string } }) => {
      setTyped(target.value);
      if (!whenDone) onChange(target.value);
    },
    onBlur: () => {
      if (whenDone && typed !== undefined && typed !== value) onChange(typed.trim());
      setTyped(undefined);
    },
  };
  if (long) return <textarea id={rest.id} placeholder={rest.placeholder} rows={3} {...props} />;
  return (
    <input
      autoComplete="off"
      spellCheck={false}
      onKeyDown={(event) => event.key === "Enter" && props.onBlur()}
      {...props}
      {...rest}
    />
  );
}
