import type { Names } from "./releases";

export const ADMISSION_PLUGINS: Names = {
  "30-36": `AlwaysAdmit AlwaysDeny AlwaysPullImages CertificateApproval CertificateSigning
    CertificateSubjectRestriction ClusterTrustBundleAttest DefaultIngressClass DefaultStorageClass
    DefaultTolerationSeconds DenyServiceExternalIPs EventRateLimit ExtendedResourceToleration
    ImagePolicyWebhook LimitPodHardAntiAffinityTopology LimitRanger MutatingAdmissionWebhook
    NamespaceAutoProvision NamespaceExists NamespaceLifecycle NodeRestriction
    OwnerReferencesPermissionEnforcement PersistentVolumeClaimResize PodNodeSelector PodSecurity
    PodTolerationRestriction Priority ResourceQuota RuntimeClass ServiceAccount
    StorageObjectInUseProtection TaintNodesByCondition ValidatingAdmissionPolicy
    ValidatingAdmissionWebhook`,
  "30-30": "PersistentVolumeLabel",
  "32-36": "MutatingAdmissionPolicy",
  "33-36": "PodTopologyLabels",
  "35-36": "NodeDeclaredFeatureValidator",
  "36-36": "JobValidation PodGroupProtection PodGroupWorkloadExists PodResizeValidator",
};

export const FEATURE_GATES: Names = {
  "30-36": `APIResponseCompression APIServerIdentity APIServerTracing APIServingWithRoutine AllAlpha AllBeta
    AnyVolumeDataSource CPUManagerPolicyAlphaOptions CPUManagerPolicyBetaOptions CPUManagerPolicyOptions
    CRDValidationRatcheting CSIVolumeHealth CloudControllerManagerWebhook ClusterTrustBundle
    ClusterTrustBundleProjection ConsistentListFromCache ContainerCheckpoint ContextualLogging
    CrossNamespaceVolumeDataSource CustomCPUCFSQuotaPeriod CustomResourceFieldSelectors
    DisableNodeKubeProxyVersion DynamicResourceAllocation EventedPLEG GracefulNodeShutdown
    GracefulNodeShutdownBasedOnPodPriority HPAScaleToZero ImageMaximumGCAge InPlacePodVerticalScaling
    InformerResourceVersion JobBackoffLimitPerIndex JobManagedBy JobPodReplacementPolicy JobSuccessPolicy
    KubeletCgroupDriverFromCRI KubeletInUserNamespace KubeletPodResourcesDynamicResources
    KubeletPodResourcesGet KubeletSeparateDiskGC KubeletTracing
    LocalStorageCapacityIsolationFSQuotaMonitoring LogarithmicScaleDown LoggingAlphaOptions
    LoggingBetaOptions MatchLabelKeysInPodAffinity MatchLabelKeysInPodTopologySpread
    MaxUnavailableStatefulSet MemoryQoS MultiCIDRServiceAllocator MutatingAdmissionPolicy
    NFTablesProxyMode NodeInclusionPolicyInPodTopologySpread NodeLogQuery NodeSwap OpenAPIEnums
    PodAndContainerStatsFromCRI PodDeletionCost PodLifecycleSleepAction PodReadyToStartContainersCondition
    PortForwardWebsockets ProcMountType QOSReserved RecoverVolumeExpansionFailure RecursiveReadOnlyMounts
    RelaxedEnvironmentVariableValidation RetryGenerateName RotateKubeletServerCertificate
    RuntimeClassInImageCriApi SELinuxMount SELinuxMountReadWriteOncePod SchedulerQueueingHints
    SeparateCacheWatchRPC SeparateTaintEvictionController ServiceAccountTokenJTI
    ServiceAccountTokenNodeBinding ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo
    SidecarContainers StorageNamespaceIndex StorageVersionAPI StorageVersionHash StorageVersionMigrator
    StructuredAuthenticationConfiguration TopologyManagerPolicyAlphaOptions
    TopologyManagerPolicyBetaOptions TopologyManagerPolicyOptions TranslateStreamCloseWebsocketRequests
    UnauthenticatedHTTP2DOSMitigation UnknownVersionInteroperabilityProxy UserNamespacesSupport
    VolumeAttributesClass WatchList WatchListClient WinDSR WinOverlay WindowsHostNetwork all alpha beta ga
    v1`,
  "30-35": `CSIMigrationPortworx HonorPVReclaimPolicy InTreePluginPortworxUnregister MemoryManager
    ServiceTrafficDistribution StructuredAuthorizationConfiguration TopologyAwareHints
    WatchFromStorageWithoutResourceVersion`,
  "30-34": `ComponentSLIs CronJobsScheduledAnnotation LoadBalancerIPMode PodIndexLabel SizeMemoryBackedVolumes
    StatefulSetAutoDeletePVC StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks
    UserNamespacesPodSecurityStandards`,
  "30-33": "DevicePluginCDIDevices ElasticIndexedJob PodDisruptionConditions StatefulSetStartOrdinal",
  "30-32": `APIListChunking AppArmor AppArmorFields CPUManager DisableCloudProviders
    DisableKubeletCloudCredentialProviders EfficientWatchResumption JobPodFailurePolicy
    KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy
    PersistentVolumeLastPhaseTransitionTime RemainingItemCount VolumeCapacityPriority`,
  "30-31": `HPAContainerMetrics KMSv2 MinDomainsInPodTopologySpread NodeOutOfServiceVolumeDetach ServerSideApply
    ServerSideFieldValidation`,
  "30-30": `APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret CustomResourceValidationExpressions
    InTreePluginAWSUnregister InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister
    InTreePluginGCEUnregister InTreePluginOpenStackUnregister InTreePluginRBDUnregister
    InTreePluginvSphereUnregister JobReadyPods ReadWriteOncePod`,
  "31-36": `AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors
    ConcurrentWatchObjectDecode CoordinatedLeaderElection DisableAllocatorDualWrite ImageVolume
    ReloadKubeletServerCertificateFile ResilientWatchCacheInitialization ResourceHealthStatus
    SupplementalGroupsPolicy WatchCacheInitializationPostStartHook`,
  "31-31": "DRAControlPlaneController",
  "32-36": `AllowUnsafeMalformedObjectDeletion BtreeWatchCache CBORServingAndStorage ClientsAllowCBOR
    ClientsPreferCBOR ComponentFlagz ComponentStatusz DRAAdminAccess DRAResourceClaimDeviceStatus
    ExternalServiceAccountTokenSigner InPlacePodVerticalScalingExclusiveCPUs KubeletCrashLoopBackOffMax
    KubeletFineGrainedAuthz OrderedNamespaceDeletion PodLevelResources PodLifecycleSleepActionAllowZero
    PodLogsQuerySplitStreams RelaxedDNSSearchValidation RemoteRequestHeaderUID SELinuxChangePolicy
    SchedulerAsyncPreemption ServiceAccountNodeAudienceRestriction SystemdWatchdog
    WindowsCPUAndMemoryAffinity WindowsGracefulNodeShutdown`,
  "32-35": "InPlacePodVerticalScalingAllocatedStatus",
  "33-36": `AllowParsingUserUIDFromCertAuth ContainerStopSignals DRADeviceTaints DRAPartitionableDevices
    DRAPrioritizedList DeclarativeValidation DeclarativeValidationTakeover
    DeploymentReplicaSetTerminatingReplicas DisableCPUQuotaWithExclusiveCPUs HPAConfigurableTolerance
    InOrderInformers KubeletEnsureSecretPulledImages KubeletPSI
    KubeletServiceAccountTokenForCredentialProviders ListFromCacheSnapshot MutableCSINodeAllocatableCount
    PodObservedGenerationTracking PodTopologyLabelsAdmission PreferSameTrafficDistribution
    ReduceDefaultCrashLoopBackOffDecay SchedulerPopFromBackoffQ StorageCapacityScoring
    StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf StrictIPCIDRValidation`,
  "34-36": `ClearingNominatedNodeNameAfterBinding ContainerRestartRules DRAConsumableCapacity
    DRADeviceBindingConditions DRAExtendedResource DRASchedulerFilterTimeout DetectCacheInconsistency
    EnvFiles HostnameOverride InPlacePodVerticalScalingExclusiveMemory
    MatchLabelKeysInPodTopologySpreadSelectorMerge NominatedNodeNameForExpectation PodCertificateRequest
    PreventStaticPodAPIReferences RelaxedServiceNameValidation SchedulerAsyncAPICalls
    SizeBasedListCostEstimate StatefulSetSemanticRevisionComparison
    StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation`,
  "35-36": `AuthorizePodWebsocketUpgradeCreatePermission CRDObservedGenerationTracking
    CSIServiceAccountTokenSecrets CloudControllerManagerWatchBasedRoutesReconciliation
    ConstrainedImpersonation DRADeviceTaintRules GangScheduling GenericWorkload
    InOrderInformersBatchProcess InPlacePodLevelResourcesVerticalScaling MutablePVNodeAffinity
    MutablePodResourcesForSuspendedJobs MutableSchedulingDirectivesForSuspendedJobs NodeDeclaredFeatures
    OpportunisticBatching RestartAllContainersOnContainerExits
    StructuredAuthenticationConfigurationJWKSMetrics TaintTolerationComparisonOperators
    UserNamespacesHostNetworkSupport VolumeLimitScaling`,
  "36-36": `AtomicFIFO CRIListStreaming ClientsAllowCARotation ClientsAllowTLSCacheGC
    ControllerManagerReleaseLeaderElectionLockOnExit DRAListTypeAttributes DRANodeAllocatableResources
    DRAResourceClaimGranularStatusAuthorization DRAResourcePoolStatus DRAWorkloadResourceClaims
    DeclarativeValidationBeta ExtendWebSocketsToKubelet ImageVolumeWithDigest
    InPlacePodVerticalScalingInitContainers ManifestBasedAdmissionControlConfig NativeHistograms
    PLEGOnDemandRelist PersistentVolumeClaimUnusedSinceTime PodLevelResourceManagers PodsAPI
    ReloadKubeletClientCAFile ResourceHealthStatusMessage ShardedListAndWatch
    StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob StaleControllerConsistencyReplicaSet
    StaleControllerConsistencyStatefulSet TopologyAwareWorkloadScheduling UnlockWhileProcessingFIFO
    WorkloadAwarePreemption WorkloadWithJob`,
};
