"""Starts moto's server, with the fixes that belong inside it."""

from threading import Lock

from moto.autoscaling.models import AutoScalingBackend
from moto.ec2.models.launch_templates import LaunchTemplateVersion
from moto.ec2.utils import parse_user_data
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


LaunchTemplateVersion.user_data = property(user_data)
AutoScalingBackend.create_or_update_tags = one_at_a_time(AutoScalingBackend.create_or_update_tags)
AutoScalingBackend.delete_tags = one_at_a_time(AutoScalingBackend.delete_tags)
main()
