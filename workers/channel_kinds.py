"""Finding out which of the questions that an earlier release stored were asked in private channels."""

from collections.abc import Mapping

from core.places import Place, Platform
from core.protocols import Replier
from core.store import privacy
from core.store.database import Database


def classify_channels(database: Database, repliers: Mapping[Platform, Replier]) -> None:
    with database.read() as connection:
        unknown = privacy.unclassified_channels(connection)
    for workspace, channel_id in unknown:
        place = Place.in_channel(workspace, channel_id)
        if replier := repliers.get(place.platform):
            is_private = replier.is_private(place)
            with database.write() as connection:
                privacy.classify(connection, workspace, channel_id, is_private=is_private)
