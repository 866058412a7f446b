import { createHash } from "node:crypto";
import { sortedUnique } from "../collections";
import { problem, type Problem } from "../problems";

/** Where a load balancer listens for one node's Talos API. A port follows from the name alone, so no edit moves it. */

export const NODE_PORTS = { first: 50100, last: 59999 } as const;

const COUNTED_FROM: Readonly<Record<string, number>> = { cp: 50100, wn: 51000 };
const HASHED_FROM = 52000;

/** A network load balancer takes 50 listeners, and two serve the control planes together. */
const MOST_NODES = 48;

/** 50101 for cp-01, 51001 for wn-01, and one from 52000 up for a name of any other form. */
export function nodePort(name: string): number {
  const [, prefix = "", digits] = /^(cp|wn)-(\d\d)$/.exec(name) ?? [];
  const from = COUNTED_FROM[prefix];
  if (from) return from + Number(digits);
  return (
    HASHED_FROM + (createHash("sha256").update(name).digest().readUInt32BE() % (NODE_PORTS.last - HASHED_FROM + 1))
  );
}

export function nodePortProblems(nodes: Readonly<Record<string, unknown>>): Problem[] {
  const names = sortedUnique(Object.keys(nodes));
  if (names.length > MOST_NODES) {
    const message = `each of ${names.length} fixed nodes needs a listener, and the load balancer has room for ${MOST_NODES}; use pools`;
    return problem([], message);
  }
  return names.flatMap((name) => {
    const holder = names.find((other) => nodePort(other) === nodePort(name));
    return problem(
      [name],
      holder !== name && `would share port ${nodePort(name)} of the load balancer with ${holder}; rename the newer one`,
    );
  });
}
