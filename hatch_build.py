"""Builds a wheel that installs on musl systems such as Alpine, when it is built on one.

llvmlite and pygraphviz have no wheels there, and no environment marker tells musl from glibc. So
such a wheel leaves them out, and is tagged for musl so that no other system takes it.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags
from packaging.requirements import Requirement

NOT_FOR_MUSL = ("llvmlite", "pygraphviz")


class Musl(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        platform = next((one for one in tags.platform_tags() if one.startswith("musllinux")), None)
        if platform:
            needs = self.metadata.core.dependencies
            needs[:] = [need for need in needs if Requirement(need).name not in NOT_FOR_MUSL]
            build_data["tag"] = f"py3-none-{platform}"
