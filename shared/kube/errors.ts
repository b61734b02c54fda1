/** The API server answered with an error, or (code 0) did not answer. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
    /** The request, as `METHOD path`. */
    readonly call?: string,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

/** The error of a read that was denied to an impersonated user. That is a fact to report, so `observe` catches it. */
export class Forbidden extends ApiError {}

/** The API server answered 429, and said when to try again. */
export class Throttled extends ApiError {
  constructor(
    message: string,
    call: string,
    readonly retryAfterMs: number,
  ) {
    super(429, message, call);
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** Whether a 403 was aimed at the impersonated user, and not at the function that borrows its name. */
export function deniesImpersonated(error: ApiError): boolean {
  return error.code === 403 && !error.message.includes("cannot impersonate resource");
}

const DENIED_BY_RBAC = /User "[^"]*" cannot \w+ resource|attempting to grant RBAC permissions/;
const DENIED_BY_WEBHOOK = /admission webhook "[^"]*" denied the request/;
const HOPELESS_500 = /request is too large|larger than max|failed to create typed (patch|live) object/;

/** Whether the server judged the write itself, so that sending it again cannot help. */
export function isRefusal(error: ApiError, impersonated: boolean): boolean {
  if (DENIED_BY_WEBHOOK.test(error.message)) return true;
  if (error.code === 403) return impersonated ? deniesImpersonated(error) : !DENIED_BY_RBAC.test(error.message);
  // A borrowed user writes whatever a tenant wishes, so one broken webhook must not fail the pass for the rest.
  if (impersonated && error.message.includes("failed calling webhook")) return true;
  if (error.code === 500) return HOPELESS_500.test(error.message);
  return [400, 405, 413, 422].includes(error.code);
}
