"""What newer files and answers have taken the place of."""

from uuid import UUID

from fastapi import Response

from bots.web import changes
from bots.web.access import Access
from bots.web.routing import Caller, Kb, Wired, keyed_router
from core.schemas import Document, ReplacedVersion, TaughtAnswer
from core.store import replaced

router = keyed_router("replaced versions", Access.check_manager)

_PATH = "/knowledge-bases/{kb_id}/replaced-versions"


@router.get(_PATH)
def list_replaced_versions(kb: Kb, services: Wired) -> list[ReplacedVersion]:
    """Those of the last 30 days, the last to be replaced first."""
    with services.database.read() as connection:
        return replaced.list_in(connection, kb.id)


@router.post(_PATH + "/{version_id}/restore", status_code=202)
async def restore_version(
    kb: Kb, version_id: UUID, services: Wired, access: Caller, response: Response
) -> Document | TaughtAnswer:
    """It takes the place of the present one. Poll a file's `Location`, as after an upload."""
    restored = await changes.restore(services, access, kb, version_id)
    result, path = (
        (restored, "documents") if isinstance(restored, Document) else (restored.answer, "taught-answers")
    )
    response.headers["Location"] = f"/api/v1/knowledge-bases/{kb.id}/{path}/{result.id}"
    return result


@router.delete(_PATH + "/{version_id}", status_code=204)
def erase_version(kb: Kb, version_id: UUID, services: Wired, access: Caller) -> None:
    changes.erase_version(services, access, kb, version_id)
