import { getSegments } from "sql-highlight";
import type { Tone } from "./basics";

// Longer text is shown plain, as colouring it would hold up the page.
const maxColoured = 50_000;

/** Shows text with line numbers. Marks colour some of its lines, counted from 1. */
export function SQL({ text, marks }: { text: string; marks?: Map<number, Tone> }) {
  const trimmed = text.replaceAll("\r\n", "\n").trimEnd();
  const segments = trimmed.length > maxColoured ? [{ name: "plain", content: trimmed }] : getSegments(trimmed);
  const lines: (typeof segments)[] = [[]];
  for (const { name, content } of segments) {
    content.split("\n").forEach((piece, i) => {
      if (i > 0) lines.push([]);
      lines.at(-1)?.push({ name, content: piece });
    });
  }
  return (
    <pre class="sql">
      {lines.map((line, i) => (
        <span key={i} class={`line ${marks?.get(i + 1) ?? ""}`}>
          {line.map(({ name, content }, j) => (
            <span key={j} class={`sql-${name}`}>
              {content}
            </span>
          ))}
          {"\n"}
        </span>
      ))}
    </pre>
  );
}
