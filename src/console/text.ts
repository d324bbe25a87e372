// Values as people read them.

/** Spells out control characters, and those that change the direction of text. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
    (c) => `\\u{${c.charCodeAt(0).toString(16)}}`,
  );
}

export const spaced = (name: string): string => name.replaceAll("_", " ");
export const formatTime = (time: string): string => new Date(time).toLocaleString();
export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export function formatPairs(pairs: Record<string, string>): string {
  return Object.entries(pairs)
    .map((pair) => pair.join("="))
    .join(" ");
}

export function formatSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 120) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 2 * 86_400) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}
