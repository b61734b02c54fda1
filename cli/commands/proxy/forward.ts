import type { IncomingHttpHeaders, IncomingMessage, RequestListener } from "node:http";
import { buffer } from "node:stream/consumers";
import { sendProblem } from "../../../shared/server/problem.ts";
import { BadRequest, messageOf } from "../../../shared/util/errors.ts";
import type { Invoker } from "./invoker.ts";

const HOP_BY_HOP = ["connection", "keep-alive", "transfer-encoding", "upgrade", "expect"];

export function forwardTo(invoker: Invoker): RequestListener {
  return async (request, response) => {
    if (mayBeFromWebPage(request))
      return sendProblem(
        response,
        new BadRequest("lull proxy serves only 127.0.0.1 and localhost, and no web page", 403),
      );
    try {
      const { method, url: path, headers } = request;
      const answer = await invoker.send({ method, path, headers: endToEnd(headers), body: await buffer(request) });
      response.writeHead(answer.status, endToEnd(answer.headers)).end(answer.body);
    } catch (error) {
      sendProblem(response, new BadRequest(messageOf(error), 502));
    }
  };
}

/** A page in the user's browser can reach a loopback port too, and must not get the token's permissions. */
function mayBeFromWebPage({ headers: { origin, host = "" } }: IncomingMessage): boolean {
  return origin !== undefined || !/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host);
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name)));
}
