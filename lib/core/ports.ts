/** A kind of traffic that a firewall allows. */
export interface Port {
  /** The id that becomes part of the rule's Terraform address. */
  readonly id: string;
  /** The description of the traffic. AWS allows no apostrophe in it. */
  readonly label: string;
  /** `50` is IPsec's ESP, and `-1` is every protocol. */
  readonly protocol: "tcp" | "udp" | "icmp" | "50" | "-1";
  readonly port?: number;
  /** The end of a range that begins at `port`. */
  readonly lastPort?: number;
}

export const tcp = (id: string, label: string, port: number): Port => ({ id, label, protocol: "tcp", port });
