import { words } from "../../core/collections";
import { finding, type Finding } from "./findings";
import type { Resource } from "./resource";

/** The resource types that store data, keyed by the message that describes their loss. */
const TYPES_BY_LOSS: Readonly<Record<string, string>> = {
  "The database's data goes with it.": `
    aws_db_instance aws_rds_cluster aws_rds_global_cluster aws_docdb_cluster aws_docdbelastic_cluster
    aws_neptune_cluster aws_dynamodb_table aws_dynamodb_table_item aws_dynamodb_table_replica
    aws_elasticache_cluster aws_elasticache_replication_group aws_elasticache_serverless_cache
    aws_memorydb_cluster aws_redshift_cluster aws_redshiftserverless_namespace aws_opensearch_domain
    aws_opensearchserverless_collection aws_elasticsearch_domain aws_keyspaces_keyspace aws_keyspaces_table
    aws_timestreamwrite_database aws_timestreamwrite_table aws_glue_catalog_database aws_glue_catalog_table
    aws_lightsail_database azurerm_postgresql_flexible_server azurerm_postgresql_flexible_server_database
    azurerm_mysql_flexible_server azurerm_mysql_flexible_database azurerm_mssql_server azurerm_mssql_database
    azurerm_cosmosdb_account azurerm_redis_cache`,
  "The objects, files or images in it go with it.": `
    aws_s3_bucket aws_s3_directory_bucket aws_s3_object aws_s3_bucket_object aws_s3tables_table_bucket
    aws_s3tables_table aws_glacier_vault aws_efs_file_system aws_fsx_lustre_file_system aws_fsx_ontap_file_system
    aws_fsx_ontap_volume aws_fsx_openzfs_file_system aws_fsx_openzfs_volume aws_fsx_windows_file_system
    aws_ecr_repository aws_ecrpublic_repository aws_codeartifact_repository aws_codecommit_repository
    azurerm_storage_account azurerm_storage_container azurerm_storage_blob azurerm_storage_share
    azurerm_managed_disk azurerm_container_registry`,
  "The messages in it go with it.": `
    aws_sqs_queue aws_kinesis_stream aws_kinesis_firehose_delivery_stream aws_msk_cluster
    aws_msk_serverless_cluster aws_mq_broker aws_cloudwatch_event_archive azurerm_servicebus_namespace
    azurerm_servicebus_queue azurerm_eventhub_namespace azurerm_eventhub azurerm_storage_queue`,
  "Nothing can be restored or launched from it again.": `
    aws_ebs_snapshot aws_ebs_snapshot_copy aws_ebs_snapshot_import aws_db_snapshot aws_db_cluster_snapshot
    aws_backup_vault aws_ami aws_ami_copy aws_ami_from_instance azurerm_snapshot azurerm_recovery_services_vault`,
  "What it encrypts or signs can no longer be read or renewed.": `
    aws_kms_external_key aws_kms_replica_key aws_cloudhsm_v2_cluster aws_acmpca_certificate_authority
    azurerm_key_vault azurerm_key_vault_key tls_private_key`,
  "Its value is lost, and whatever uses that needs a new one.": `
    aws_secretsmanager_secret aws_secretsmanager_secret_version aws_ssm_parameter aws_iam_access_key
    aws_acm_certificate azurerm_key_vault_secret azurerm_key_vault_certificate azuread_application_password
    azuread_service_principal_password random_password random_bytes kubernetes_secret kubernetes_secret_v1
    kubernetes_config_map kubernetes_config_map_v1 kubernetes_secret_v1_data kubernetes_config_map_v1_data`,
  "The logs or metrics in it go with it.": `
    aws_cloudwatch_log_group aws_cloudwatch_log_stream aws_cloudtrail_event_data_store aws_prometheus_workspace
    azurerm_log_analytics_workspace`,
  "The records or accounts in it go with it.": `
    aws_route53_zone aws_cognito_user_pool azurerm_dns_zone`,
  "Its volumes' data may be deleted with it.": `
    kubernetes_persistent_volume kubernetes_persistent_volume_v1 kubernetes_persistent_volume_claim
    kubernetes_persistent_volume_claim_v1 kubernetes_stateful_set kubernetes_stateful_set_v1`,
  "Every object in it goes with it, volume claims too.": `
    kubernetes_namespace kubernetes_namespace_v1 azurerm_kubernetes_cluster`,
  "Its own disks go with it.": `
    proxmox_virtual_environment_container azurerm_linux_virtual_machine azurerm_windows_virtual_machine`,
};

export const STORE_TYPES: ReadonlyMap<string, string> = new Map(
  Object.entries(TYPES_BY_LOSS).flatMap(([loss, types]) => words(types).map((type) => [type, loss] as const)),
);

/** The kinds of Kubernetes object that store data, or whose deletion also deletes stored data. */
export const STORE_KINDS: readonly string[] = words(`
  ConfigMap CustomResourceDefinition Namespace PersistentVolume PersistentVolumeClaim Secret StatefulSet
  VirtualClusterInstance VolumeSnapshot VolumeSnapshotContent`);

export function assessStore(resource: Resource): Finding | undefined {
  const loss = resource.isDestroyed && STORE_TYPES.get(resource.type);
  return loss ? finding(resource, resource.reference, loss, "Lost") : undefined;
}
