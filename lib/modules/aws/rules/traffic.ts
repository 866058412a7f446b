import { eachField, ifSet, wholeNumberRule, type Problem } from "../../../core/problems";

export const PROTOCOLS = ["tcp", "udp", "icmp", "all"] as const;

/** What a security group rule lets through. */
export interface Traffic {
  /** @default tcp */
  readonly protocol?: (typeof PROTOCOLS)[number];
  /** The port, or the first of a range. TCP and UDP need it, and the other protocols take none. */
  readonly port?: number;
  /** The last port of a range. @default `port` */
  readonly lastPort?: number;
}

const portRule = wholeNumberRule(0, 65535);

export function trafficProblems({ protocol = "tcp", port, lastPort }: Traffic): Problem[] {
  if (!PROTOCOLS.includes(protocol)) return eachField({ protocol: `use one of ${PROTOCOLS.join(", ")}` });
  if (protocol === "icmp" || protocol === "all") {
    const message = `the protocol "${protocol}" has no ports; remove this`;
    return eachField({ port: port !== undefined && message, lastPort: lastPort !== undefined && message });
  }
  if (port === undefined) return eachField({ port: 'missing; set it to a number, or set the protocol to "all"' });
  return [
    ...ifSet(["port"], port, portRule),
    ...ifSet(
      ["lastPort"],
      lastPort,
      (last) => portRule(last) ?? (last < port ? `below the first port, ${port}; raise it` : undefined),
    ),
  ];
}

/** Returns the arguments of a security group rule. */
export function portsOf({ protocol = "tcp", port, lastPort = port }: Traffic): {
  ipProtocol: string;
  fromPort?: number;
  toPort?: number;
} {
  if (protocol === "all") return { ipProtocol: "-1" };
  return protocol === "icmp"
    ? { ipProtocol: protocol, fromPort: -1, toPort: -1 }
    : { ipProtocol: protocol, fromPort: port, toPort: lastPort };
}
