import { tcp, type Port } from "../../core/ports";
import { valueAt } from "../../core/problems";
import { CNI_PORTS } from "../talos/ports";

const udp = (id: string, label: string, port: number): Port => ({ id, label, protocol: "udp", port });

const isCovered = ({ protocol, port = 0 }: Port): boolean =>
  CNI_PORTS.cilium.some(
    (open) => open.protocol === protocol && (open.port ?? 0) <= port && port <= (open.lastPort ?? open.port ?? 0),
  );

/** Returns the traffic between nodes that Cilium needs with the user's Helm values. */
export function ciliumPorts(values: unknown): Port[] {
  const at = (key: string): unknown => valueAt(values, key.split("."));
  const isOn = (key: string): boolean => String(at(key)) === "true";
  const portAt = (key: string): number => Number(/\d+$/.exec(String(at(key)))?.[0] ?? 0);
  const stated = (key: string, id: string, label: string): Port | false =>
    portAt(key) > 0 && tcp(id, label, portAt(key));
  const tunnelPort = portAt("tunnelPort") || (at("tunnelProtocol") === "geneve" ? 6081 : 0);
  const isWireGuard = at("encryption.type") === "wireguard";
  const more: (Port | false)[] = [
    tunnelPort > 0 && udp("cilium-tunnel", "Cilium tunnel", tunnelPort),
    // Direct server return can use Geneve even while pods' traffic is not tunnelled.
    tunnelPort === 0 && at("loadBalancer.dsrDispatch") === "geneve" && udp("cilium-tunnel", "Cilium tunnel", 6081),
    isOn("encryption.enabled") && isWireGuard && udp("cilium-wireguard", "Cilium WireGuard", 51871),
    isOn("encryption.enabled") && !isWireGuard && { id: "cilium-ipsec", label: "Cilium IPsec", protocol: "50" },
    isOn("authentication.mutual.spire.enabled") &&
      tcp("cilium-auth", "Cilium mutual authentication", portAt("authentication.mutual.port") || 4250),
    stated("hubble.listenAddress", "hubble-peer", "Hubble"),
    stated("hubble.metrics.port", "hubble-metrics", "Hubble metrics"),
    stated("prometheus.port", "cilium-agent-metrics", "Cilium agent metrics"),
    stated("operator.prometheus.port", "cilium-operator-metrics", "Cilium operator metrics"),
    stated("envoy.prometheus.port", "cilium-envoy-metrics", "Cilium Envoy metrics"),
  ];
  return [
    ...CNI_PORTS.cilium,
    ...more.filter((port): port is Port => port !== false && (port.port ?? 0) < 65536 && !isCovered(port)),
  ];
}
