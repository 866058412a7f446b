# The rules of a company's account.
backend = { s3 = { bucket = "state" } }

region              = "eu-west-1"
availability_zones  = ["eu-west-1a", "eu-west-1b"]
allowed_admin_cidrs = ["192.168.7.0/24"]
kubernetes_version  = "1.34.1"

aws_account_id       = "111122223333"
assume_role_arn      = "arn:aws:iam::111122223333:role/deploy"
permissions_boundary = "arn:aws:iam::111122223333:policy/boundary"
kms_key_arn          = "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"

vpc_endpoints                 = ["s3", "ecr.api", "sts"]
enable_flow_logs              = true
log_retention_days            = 365
enable_termination_protection = true
