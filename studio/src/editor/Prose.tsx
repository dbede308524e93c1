/** Text from the server, which marks names with backticks. */
export function Prose({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
