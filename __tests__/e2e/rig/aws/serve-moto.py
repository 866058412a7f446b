"""Starts moto's server, with the fixes that belong inside it."""

from threading import Lock

from moto.autoscaling.models import AutoScalingBackend, InstanceState
from moto.cloudformation.models import Stack
from moto.core.responses import EmptyResult
from moto.ec2.models.instances import InstanceBackend
from moto.ec2.models.launch_templates import LaunchTemplateVersion
from moto.ec2.utils import parse_user_data
from moto.ec2.responses.instances import InstanceResponse
from moto.elbv2.exceptions import ELBClientError
from moto.elbv2.models import ELBv2Backend
from moto.iam.access_control import PermissionResult
from moto.iam.responses import IamResponse
from moto.logs.responses import LogsResponse
from moto.s3.models import FakeBucket, s3_backends
from moto.server import main


def user_data(version):
    """moto parses the user data of a template's first version only, and crashes when a group launches from a later one."""
    data = version.data.get("UserData")
    return parse_user_data(data) if isinstance(data, str) else data


TAGS_LOCK = Lock()


def one_at_a_time(method):
    """moto replaces a group's whole list of tags, so of two calls at once one would be lost."""

    def locked(*args):
        with TAGS_LOCK:
            return method(*args)

    return locked


def with_stack_tags(create_resources):
    """CloudFormation gives a stack's tags to its buckets."""

    def create(stack):
        tags = dict(stack.tags)
        create_resources(stack)
        for bucket in stack.resource_map.values():
            if isinstance(bucket, FakeBucket):
                s3_backends[stack.account_id][bucket.partition].put_bucket_tagging(bucket.name, tags)

    return create


def with_launched_version(initialize):
    """An instance keeps the template version that it was launched from. moto would report the template's current one."""
    current = InstanceState.launch_template.fget

    def remember(state, *args, **options):
        initialize(state, *args, **options)
        state.launched_from = current(state)

    return remember


def with_template_volumes(run_instances):
    """An instance has only its template's volumes, with that template's tags for them."""

    def run(backend, *args, **options):
        data = backend._get_template_from_args(options["launch_template"]).data if options.get("launch_template") else {}
        if data.get("BlockDeviceMappings"):
            options.setdefault("block_device_mappings", data["BlockDeviceMappings"])
        for specification in data.get("TagSpecifications") or []:
            if specification["ResourceType"] == "volume":
                options["tags"].setdefault("volume", {tag["Key"]: tag["Value"] for tag in specification["Tags"]})
        return run_instances(backend, *args, **options)

    return run


def with_termination_flag(run_instances):
    """moto takes an instance's flag only from a later call."""

    def run(response):
        result = run_instances(response)
        for instance in result.result.instances:
            instance.disable_api_termination = bool(response._get_param("DisableApiTermination"))
        return result

    return run


def unless_protected(delete_load_balancer):
    def delete(backend, arn):
        found = backend.load_balancers.get(arn)
        if found and found.attrs.get("deletion_protection.enabled") == "true":
            message = f"Load balancer '{arn}' cannot be deleted because deletion protection is enabled"
            raise ELBClientError("OperationNotPermitted", message)
        delete_load_balancer(backend, arn)

    return delete


def set_user_boundary(response):
    """moto has boundaries only for roles."""
    arn = response._get_param("PermissionsBoundary")
    boundary = {"PermissionsBoundaryType": "Policy", "PermissionsBoundaryArn": arn} if arn else None
    response.backend.get_user(response._get_param("UserName")).permissions_boundary = boundary
    return EmptyResult()


def with_user_boundary(create_user):
    def create(response):
        result = create_user(response)
        set_user_boundary(response)
        return result

    return create


def set_log_key(response):
    """moto takes a log group's key only when it creates the group."""
    response.logs_backend.groups[response._get_param("logGroupName")].kms_key_id = response._get_param("kmsKeyId")
    return "{}"


InstanceBackend.run_instances = with_template_volumes(InstanceBackend.run_instances)
InstanceResponse.run_instances = with_termination_flag(InstanceResponse.run_instances)
ELBv2Backend.delete_load_balancer = unless_protected(ELBv2Backend.delete_load_balancer)
IamResponse.create_user = with_user_boundary(IamResponse.create_user)
IamResponse.put_user_permissions_boundary = IamResponse.delete_user_permissions_boundary = set_user_boundary
LogsResponse.associate_kms_key = LogsResponse.disassociate_kms_key = set_log_key
InstanceState.__init__ = with_launched_version(InstanceState.__init__)
InstanceState.launch_template = property(lambda state: state.launched_from)
# moto applies a bucket policy without its conditions, so one that denies plain HTTP would deny everything.
FakeBucket.get_permission = lambda *_: PermissionResult.NEUTRAL
Stack.create_resources = with_stack_tags(Stack.create_resources)
LaunchTemplateVersion.user_data = property(user_data)
AutoScalingBackend.create_or_update_tags = one_at_a_time(AutoScalingBackend.create_or_update_tags)
AutoScalingBackend.delete_tags = one_at_a_time(AutoScalingBackend.delete_tags)
main()
