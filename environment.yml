# The tools of the end-to-end rig. `npm run test:e2e` installs them into .tools/.
name: cdktf-clusters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - terraform=1.15.5
  - opentofu=1.11.5
  - terraform-provider-aws=6.46.0
  - terraform-provider-helm=3.1.1
  - terraform-provider-kubernetes=2.38.0
  - terraform-provider-http=3.6.0
  - terraform-provider-null=3.2.4
  - terraform-provider-external=2.4.0
  - terraform-provider-random=3.9.0
  - terraform-provider-tls=4.3.0
  - terraform-provider-azurerm=4.74.0
  - terraform-provider-azuread=3.8.0
  - moto=5.1.22
  - flask
  - flask-cors
  - jsonpath-ng
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34
  - kubernetes-helm=3.19
  - etcd=3.4.16
  - openssl=3
  - age=1.3
  - talosctl=1.12.6
  - checkov=3.2
  - actionlint=1.7
