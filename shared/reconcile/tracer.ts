export type SpanAttributes = Record<string, string | number | undefined>;

export interface Tracer {
  /** Runs `work` in a span. Its parent is `traceparent` if that is given, and else the span that is running. */
  span<T>(name: string, attributes: SpanAttributes, work: () => Promise<T>, traceparent?: string): Promise<T>;
  /** The running span, as a header's value. */
  traceparent(): string | undefined;
}

export const NO_TRACER: Tracer = {
  span: (_name, _attributes, work) => work(),
  traceparent: () => undefined,
};
