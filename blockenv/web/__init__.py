"""Build, serve and export the browser game."""

from blockenv.web.export import export_site
from blockenv.web.server import SiteServer
from blockenv.web.site import build_site

__all__ = ["SiteServer", "build_site", "export_site"]
