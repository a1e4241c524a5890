"""What the page's requests work with."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request

from fishway.core.geometry import Scene
from fishway.core.settings import Settings
from fishway.core.stages import Enhancer
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.similar import Similar
from fishway.results.page.access import Access
from fishway.results.page.cache import FileCache
from fishway.results.page.sessions import Sessions

CACHE_FOLDER = "page-cache"


class Desk:
    def __init__(
        self,
        ledger: Ledger,
        settings: Settings,
        enhancer: Enhancer,
        check_line: Callable[[Scene], None],
        access: Access,
    ) -> None:
        self.ledger, self.database, self.media, self.settings = ledger, ledger.database, ledger.media, settings
        self.enhancer, self.check_line, self.similar = enhancer, check_line, Similar(ledger.database)
        self.access, self.sessions = access, Sessions(access.users)
        self.cache = FileCache(settings.data / CACHE_FOLDER, round(settings.page.cache_mb * 1e6))


async def _own_desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


OwnDesk = Annotated[Desk, Depends(_own_desk)]
