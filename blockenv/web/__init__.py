"""The browser game: its static files, and what serves or exports them."""

from blockenv.web.export import export_site
from blockenv.web.server import SiteServer
from blockenv.web.site import build_site

__all__ = ["SiteServer", "build_site", "export_site"]
