import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { DISCOVERY_PATH, type KubernetesAccess } from "../../core/kubernetes";
import { hcl, literal } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";
import { NullResource } from "../../terraform/providers/null";

export interface ApiSettingsWaitProps extends Dependent {
  readonly access: KubernetesAccess;
  /** The issuer that the API server must sign as. @default any */
  readonly issuerUrl?: string;
  /** Whether Talos must have added its ServiceAccount resource to the API. @default false */
  readonly talosApiAccess?: boolean;
  /** Further settings whose change restarts the API server. @default none */
  readonly otherSettings?: unknown;
}

/** A kubelet looks for a changed static pod every 20 seconds, so the old API server may answer for that long. */
const STEADY_SECONDS = 30;
const TIMEOUT_MINUTES = 10;

const SCRIPT = `set -eu
command -v curl >/dev/null || { echo "The deploy waits for the API server with curl. Install it, and deploy again."; exit 1; }
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
printf %s "$CA" >"$dir/ca"
printf %s "$CERTIFICATE" >"$dir/certificate"
printf %s "$KEY" >"$dir/key"
get() { curl --disable --silent --fail --max-time 5 --cacert "$dir/ca" --cert "$dir/certificate" --key "$dir/key" "$HOST$1"; }
started=$(date +%s)
since=$started
while :; do
  now=$(date +%s)
  if ! get /readyz >/dev/null; then lacks="is not ready"
  elif [ -n "$ISSUER" ] && ! get ${DISCOVERY_PATH} | grep -qF "\\"$ISSUER\\""; then lacks="does not sign as $ISSUER"
  elif [ -n "$GROUP" ] && ! get "/apis/$GROUP" >/dev/null; then lacks="does not serve $GROUP"
  elif [ $((now - since)) -ge ${STEADY_SECONDS} ]; then exit 0
  else sleep 2; continue
  fi
  if [ $((now - started)) -ge ${TIMEOUT_MINUTES * 60} ]; then
    echo "After ${TIMEOUT_MINUTES} minutes the API server $lacks. If a control plane's config is staged, reboot it. Then deploy again."
    exit 1
  fi
  sleep 2
  since=$(date +%s)
done`;

/**
 * Waits until the API server runs steadily with the settings that were just applied. Talos accepts a config at once and
 * restarts the server later, and no provider can wait for a response's content. The machine needs `sh` and `curl`.
 */
export class ApiSettingsWait extends Construct {
  readonly resource: NullResource;

  constructor(scope: Construct, id: string, props: ApiSettingsWaitProps) {
    super(scope, id);
    const { access, issuerUrl = "", talosApiAccess, otherSettings = null, dependsOn = [] } = props;
    const expected = { ISSUER: issuerUrl, GROUP: talosApiAccess ? "talos.dev/v1alpha1" : "" };
    const credentials = {
      HOST: access.host,
      CA: access.caCertificate,
      CERTIFICATE: access.clientCertificate,
      KEY: access.clientKey,
    };
    // Terraform prints no environment, but would hide the script's messages if a value in it were sensitive.
    const environment = { ...expected, ...mapValues(credentials, (value) => hcl`nonsensitive(sensitive(${value}))`) };
    this.resource = new NullResource(
      this,
      "Resource",
      { triggers: { ...expected, OTHER: literal(JSON.stringify(otherSettings)) } },
      {
        dependsOn,
        provisioners: [{ type: "local-exec", interpreter: ["sh", "-c"], command: SCRIPT, environment }],
      },
    );
  }
}
