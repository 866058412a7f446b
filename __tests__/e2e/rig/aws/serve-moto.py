"""Starts moto's server, with the one fix that no proxy can make."""

from moto.ec2.models.launch_templates import LaunchTemplateVersion
from moto.ec2.utils import parse_user_data
from moto.server import main


def user_data(version):
    """moto parses the user data of a template's first version only, and crashes when a group launches from a later one."""
    data = version.data.get("UserData")
    return parse_user_data(data) if isinstance(data, str) else data


LaunchTemplateVersion.user_data = property(user_data)
main()
