/*
 * To parse a whole index takes about 30 times its size in memory. So lull scans it as it arrives, and parses only an
 * excerpt: a small index with the entries of one chart that mention one version.
 */

/** An entry, a line or an excerpt may have this many characters. */
const MAX_PART = 4 * 2 ** 20;

interface Scanner {
  /** Takes the next piece of the index, and gives the chart's entries that it completes. */
  scan(text: string): string[];
  /** Makes an index of these entries. */
  join(entries: string[]): string;
}

/** Gives an excerpt of an index. It also gives the whole of a small one, whose YAML may be of any style. */
export async function excerptsOf(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  chartName: string,
  version: string,
): Promise<string[]> {
  const number = version.replace(/^v|[-+].*/g, "").replaceAll(".", "\\.");
  const mention = new RegExp(`version["']?\\s*:\\s*["']?v?${number}(?!\\d)`);
  const decoder = new TextDecoder();
  const entries: string[] = [];
  let scanner: Scanner | undefined;
  let [whole, kept] = ["", 0];
  const take = (text: string): void => {
    if (whole.length <= MAX_PART) whole += text;
    if (!scanner && text.trim() !== "") scanner = (/^\s*\{/.test(text) ? jsonScanner : yamlScanner)(chartName);
    for (const entry of scanner?.scan(text) ?? []) {
      if (!mention.test(entry) || kept + entry.length > MAX_PART) continue;
      // A copy lets go of the chunk that the entry was cut from.
      entries.push(Buffer.from(entry).toString());
      kept += entry.length;
    }
  };
  for await (const chunk of chunks) take(decoder.decode(chunk, { stream: true }));
  // A last line at the top level ends the last entry.
  take("\n...\n");
  return [
    ...(scanner && entries.length > 0 ? [scanner.join(entries)] : []),
    ...(whole.length <= MAX_PART ? [whole] : []),
  ];
}

/** Scans block-style YAML by its indents. */
function yamlScanner(chartName: string): Scanner {
  let [rest, entry] = ["", ""];
  let [inEntries, inChart] = [false, false];
  let chartIndent: number | undefined;
  let entryIndent: number | undefined;
  const hasKey = (line: string, key: string): boolean => /^ *["']?([^"':]*)["']?:/.exec(line)?.[1] === key;

  /** Says whether the line ends the entry before it. */
  function advance(line: string): boolean {
    const indent = line.search(/[^ \r]/);
    if (indent < 0 || line[indent] === "#") return false;
    const isItem = line[indent] === "-";
    if (indent === 0) inEntries = hasKey(line, "entries");
    else if (inEntries) chartIndent ??= indent;
    if (indent === 0 || (indent === chartIndent && !isItem)) {
      inChart = inEntries && indent > 0 && hasKey(line, chartName);
      entryIndent = undefined;
      return true;
    }
    if (inChart && isItem) entryIndent ??= indent;
    return isItem && indent === entryIndent;
  }

  return {
    scan(text) {
      const lines = text.split("\n");
      lines[0] = rest.length > MAX_PART ? rest : rest + lines[0];
      rest = lines.pop() ?? "";
      const complete: string[] = [];
      for (const line of lines) {
        if (advance(line) && entry) {
          complete.push(entry);
          entry = "";
        }
        if (entryIndent !== undefined && entry.length <= MAX_PART) entry += `${line}\n`;
      }
      return complete;
    },
    join: (entries) => `entries:\n ${JSON.stringify(chartName)}:\n${entries.join("")}`,
  };
}

/** Scans JSON by its brackets. An entry is at the fourth level: in the index, `entries`, and the chart's list. */
function jsonScanner(chartName: string): Scanner {
  /** The last string at each of the first two levels. Where a deeper level is open, that is its key. */
  const keys = ["", "", ""];
  let [depth, entry] = [0, ""];
  let [inString, isEscaped] = [false, false];
  const inChart = (): boolean => keys[1] === "entries" && keys[2] === chartName;

  return {
    scan(text) {
      const complete: string[] = [];
      let start = 0;
      for (let i = 0; i < text.length; i++) {
        const char = text[i];
        if (inString) {
          inString = isEscaped || char !== '"';
          isEscaped = !isEscaped && char === "\\";
          if (inString && depth < 3 && (keys[depth]?.length ?? MAX_PART) < 1000) keys[depth] += char ?? "";
        } else if (char === '"') {
          inString = true;
          if (depth === 1 || depth === 2) keys[depth] = "";
        } else if (char === "{" || char === "[") {
          if (++depth === 4) [start, entry] = [i, ""];
        } else if ((char === "}" || char === "]") && --depth === 3 && inChart()) {
          complete.push(entry + text.slice(start, i + 1));
        }
      }
      if (depth >= 4 && inChart() && entry.length <= MAX_PART) entry += text.slice(start);
      return complete;
    },
    join: (entries) => `{"entries": {${JSON.stringify(chartName)}: [${entries.join(",")}]}}`,
  };
}
