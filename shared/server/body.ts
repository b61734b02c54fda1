import express, { type Request, type Response } from "express";
import { BadRequest, Unavailable } from "../util/errors.ts";
import { makeRoom } from "../util/garbage.ts";
import { countValues } from "../util/json-stream.ts";

/* Anyone can send a body, and parsed JSON can take thirty times its bytes. So each is charged the memory that it will take. */

const MIB = 2 ** 20;
/** A body is held as bytes, as text and parsed. */
const COST = { byte: 3, container: 96, comma: 16 };
const MAX_COST = 64 * MIB;
/** Bodies that cost less than this have a reserve, so that large ones cannot crowd out ordinary events and reviews. */
const SMALL_COST = MIB / 4;
const RESERVE = 16 * MIB;

let charged = 0;

/**
 * Reads a body of any type as bytes. It throws a 413 if the body is past `mebibytes` or too costly by itself, and a 503
 * if there is no room for it beside those under way. Its room is free again once the request is answered.
 */
export function readBody(request: Request, response: Response, mebibytes: number): Promise<Buffer | undefined> {
  let [own, received, isOver] = [0, 0, response.closed];
  response.on("close", () => {
    charged -= own;
    [own, isOver] = [0, true];
  });
  const charge = (cost: number): void => {
    if (cost > MAX_COST)
      throw new BadRequest(`the body is too large: it would take over ${MAX_COST / MIB} MiB once it is parsed`, 413);
    if (isOver || charged - own + cost > MAX_COST + (cost < SMALL_COST ? RESERVE : 0))
      throw new Unavailable("too many large requests are under way; try again");
    if (cost >= SMALL_COST) makeRoom(cost - own);
    charged += cost - own;
    own = cost;
  };

  const limit = mebibytes * MIB;
  return new Promise((resolve, reject) => {
    const attempt = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        // The rest of the body is not wanted, and the connection closes with the answer.
        request.pause();
        if (!response.headersSent) response.setHeader("connection", "close");
        reject(error);
      }
    };
    // A compressed body can reach the limit from a few bytes.
    if (request.headers["content-encoding"]) charge(limit);
    express.raw({ type: () => true, limit })(request, response, (error) => {
      if (error) return reject(error);
      const body: Buffer | undefined = request.body;
      const { containers, commas } = countValues(body ?? Buffer.of());
      attempt(() => charge((body?.length ?? 0) * COST.byte + containers * COST.container + commas * COST.comma));
      resolve(body);
    });
    request.on("data", ({ length }: Buffer) => {
      received += length;
      const cost = received * COST.byte;
      if (cost > own && received <= limit) attempt(() => charge(cost));
    });
  });
}
