"""Who will be able to ask about a source, said before it is indexed."""

from core.language.text import counted
from core.store import channels, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, StoredKb

NOT_CARRIED_OVER = (
    "The original's permissions are not carried over, so people who can't open it there can still ask about"
    " it here."
)


def who_can_ask(database: Database, kb: StoredKb) -> str:
    """For the operator, who is in no workspace. Other knowledge bases may be searched together with it."""
    with database.read() as connection:
        reaching = knowledge_bases.with_narrower(connection, kb.id)
        bound = channels.count_bound_to(connection, reaching)
        has_outsiders = channels.serves_outsiders(connection, kb.id)
    people = []
    if kb.name == DEFAULT_NAME:
        where = "your Slack workspace and Discord servers" if kb.owner == OPERATOR else kb.owner
        people.append(f"everyone in {where}")
    elif bound:
        people.append(f"everyone in the {counted(bound, 'channel')} using it")
    if has_outsiders:
        people.append("people of other companies in a shared channel")
    if kb.name != DEFAULT_NAME and not kb.private_channel:
        people.append("any channel that an admin binds to it")
    people.append("anyone with an API key for it")
    return f"Who can ask about it in “{kb.name}”: {'; '.join(people)}. {NOT_CARRIED_OVER}"
