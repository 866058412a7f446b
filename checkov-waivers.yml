# Every finding of checkov on the shipped stacks that is not fixed, by check and block name.
# The end-to-end tests fail on a finding that is missing here, and on an entry that no longer applies.
# `unless` names the variable that answers a finding.

CKV_AWS_91:
  blocks: [nlb]
  because: A network load balancer logs only TLS listeners, and ours pass TCP through.
CKV_AWS_126:
  blocks: [compute_node]
  because: Detailed monitoring is billed per instance, and nothing here acts on EC2 metrics.
CKV_AWS_150:
  blocks: [nlb]
  unless: enable_termination_protection
  because: The plan's guards already stop a destroy, and AWS's own flag needs one more deploy to lift it.
CKV_AWS_189:
  blocks: [ebs_data]
  unless: kms_key_arn
  because: >-
    Volumes are encrypted with the account's default EBS key, which may be the customer's own. A key of the stack's
    would be deleted with it, and leave the final snapshots unreadable.
CKV_AWS_277:
  blocks: [network_sg_control-plane_icmp_from_worker]
  because: The rule admits ICMP from the workers' group. Port -1 means every ICMP type, and no address range is opened.
CKV_AWS_39:
  blocks: [cluster]
  because: EKS's public endpoint admits allowed_admin_cidrs alone, and is off when they hold no public range.
CKV_AWS_158:
  blocks: [cluster_logs]
  unless: kms_key_arn
  because: CloudWatch encrypts logs with its own key, and the audit log holds no secret's content.
CKV_AWS_338:
  blocks: [cluster_logs]
  unless: log_retention_days
  because: Audit logs are billed by size.
CKV_AWS_339:
  blocks: [cluster]
  because: checkov's list of EKS versions ends before 1.34.
CKV_AWS_40:
  blocks: [cloud_controller_policy, cluster_autoscaler_policy]
  because: Each user is one controller, so a group would have one member.
CKV_AWS_88:
  blocks: [pool_batch_template, pool_overflow_template]
  because: A site behind NAT opens KubeSpan's tunnels to these workers. From outside they admit only that port.
CKV_AWS_273:
  blocks: [cloud_controller, cluster_autoscaler]
  because: Controllers on premises have no instance role, and cannot sign in.
CKV_AWS_124:
  blocks: [etcd_backup_bucket]
  because: The stack holds one bucket, and Terraform waits for it and reports its failure.
CKV_AWS_174:
  blocks: [issuer_distribution]
  because: CloudFront's own certificate has a fixed TLS policy, and another certificate would need a domain.
CKV_AWS_68:
  blocks: [issuer_distribution]
  because: The distribution serves two static documents, which are public by design.
CKV_AWS_86:
  blocks: [issuer_distribution]
  because: Anyone may read the documents. CloudTrail records each role that a token assumes.
CKV_AWS_374:
  blocks: [issuer_distribution]
  because: STS fetches the keys from addresses that AWS does not publish.
CKV_AWS_310:
  blocks: [issuer_distribution]
  because: The bucket is in the cluster's region, so a second origin would outlive nothing that needs it.
CKV_AWS_305:
  blocks: [issuer_distribution]
  because: The bucket's policy lets CloudFront read the two documents and list nothing, so the root is refused.
