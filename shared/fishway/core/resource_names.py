"""The names by which the read API knows sites and cameras."""

import re

from fishway.core.errors import UsageError


def resource_name(site: str, camera: str | None = None) -> str:
    return f"sites/{site}" if camera is None else f"sites/{site}/cameras/{camera}"


def parse_name(name: str) -> tuple[str | None, str | None]:
    """Its site and camera. None stands for all."""
    if name in ("", "sites/-"):
        return None, None
    if not (parts := re.fullmatch(r"sites/([^/\0]+)(?:/cameras/(.+))?", name, re.DOTALL)):
        raise UsageError("A name is sites/SITE or sites/SITE/cameras/CAMERA. ListCameras gives them.")
    return parts[1], parts[2]
