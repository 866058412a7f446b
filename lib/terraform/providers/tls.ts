import { resource } from "./block";

export interface PrivateKeyArguments {
  readonly algorithm: "ECDSA";
  readonly ecdsa_curve: "P256";
}

export class TlsPrivateKey extends resource<PrivateKeyArguments>("tls_private_key", "tls") {}

export interface SelfSignedCertArguments {
  readonly private_key_pem: string;
  readonly subject: { readonly common_name: string };
  readonly dns_names: readonly string[];
  readonly allowed_uses: readonly string[];
  readonly validity_period_hours: number;
  readonly early_renewal_hours: number;
}

export class TlsSelfSignedCert extends resource<SelfSignedCertArguments>("tls_self_signed_cert", "tls") {}
