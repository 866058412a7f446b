"""Starts moto's server, with the fixes that belong inside it."""

from threading import Lock

from moto.autoscaling.models import AutoScalingBackend, InstanceState
from moto.cloudformation.models import Stack
from moto.ec2.models.launch_templates import LaunchTemplateVersion
from moto.ec2.utils import parse_user_data
from moto.iam.access_control import PermissionResult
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


InstanceState.__init__ = with_launched_version(InstanceState.__init__)
InstanceState.launch_template = property(lambda state: state.launched_from)
# moto applies a bucket policy without its conditions, so one that denies plain HTTP would deny everything.
FakeBucket.get_permission = lambda *_: PermissionResult.NEUTRAL
Stack.create_resources = with_stack_tags(Stack.create_resources)
LaunchTemplateVersion.user_data = property(user_data)
AutoScalingBackend.create_or_update_tags = one_at_a_time(AutoScalingBackend.create_or_update_tags)
AutoScalingBackend.delete_tags = one_at_a_time(AutoScalingBackend.delete_tags)
main()
