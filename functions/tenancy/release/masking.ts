/** Any run of this many characters from a value is masked, since helm and templates cut values short. */
const RUN_LENGTH = 7;
/** A shorter value is masked only between quotes, since to mask it everywhere would garble a message. */
export const MIN_MASKED_LENGTH = 4;
const MAX_TEXT_LENGTH = 4096;

/** Masks the values of `valuesFrom` Secrets, also in another case, quoted, base64-encoded or cut short. */
export function masked(whole: string, values: string[]): string {
  if (values.length === 0) return whole;
  const text = whole.slice(0, MAX_TEXT_LENGTH);
  const forms = values.flatMap(formsOf).map(lowerCase);
  const long = forms.filter(({ length }) => length >= RUN_LENGTH).join("\0");
  const short = new Set(forms.filter(({ length }) => length < RUN_LENGTH));
  const plain = lowerCase(text);
  const isSecret = new Array<boolean>(text.length).fill(false);
  const isQuoted = (start: number, end: number): boolean => /^["'`]{2}$/.test(`${text[start - 1]}${text[end]}`);

  for (let start = 0; start < text.length; start++) {
    for (let end = start + 1; end <= Math.min(start + RUN_LENGTH, text.length); end++) {
      const run = plain.slice(start, end);
      const isValue = short.has(run) && (run.length >= MIN_MASKED_LENGTH || isQuoted(start, end));
      if (isValue || (run.length === RUN_LENGTH && long.includes(run))) isSecret.fill(true, start, end);
    }
  }
  return isSecret.map((is, i) => (is ? (isSecret[i - 1] ? "" : "***") : text[i])).join("");
}

function formsOf(value: string): string[] {
  const encoded = [value, value.trim()].map((each) => Buffer.from(each).toString("base64"));
  return [...new Set([value, value.replace(/\s+/g, " ").trim(), JSON.stringify(value).slice(1, -1), ...encoded])];
}

/** This keeps the text's length, which `toLowerCase` does not for every letter. */
function lowerCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
