import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.bots.web.client import KEY

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
UNUSED_ID = "00000000-0000-4000-8000-000000000000"
QUICK = settings(
    max_examples=3,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


# Other threads of this process draw from `random`, which Hypothesis takes for the strategy's doing.
@pytest.mark.filterwarnings("ignore:Do not use the `random` module")
def test_generated_requests_get_the_responses_that_the_document_describes(app, serve):
    api = serve(app, workers=False)
    kb_id = str(api.kb_id())
    api.ask("Is there anything to list?")
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    statuses = set()

    def check(case):
        if isinstance(case.body, dict) and "knowledge_base_id" in case.body:
            case.body["knowledge_base_id"] = kb_id
        statuses.add(case.call_and_validate(api.address, checks=CHECKS).status_code)

    for found in schema.get_all_operations():
        operation = found.ok()
        # Generating ids is slow, and finds nothing. The knowledge base is real, except to be deleted.
        ids = dict.fromkeys(re.findall("{(.*?)}", operation.path), UNUSED_ID)
        ids |= {"kb_id": kb_id} if "{kb_id}/" in operation.path else {}
        fixed = {"path_parameters": ids, "headers": {"Authorization": f"Bearer {KEY}"}}
        cases = operation.as_strategy(**fixed)
        if operation.body or operation.query:
            cases |= operation.as_strategy(GenerationMode.NEGATIVE, **fixed)
        QUICK(given(cases)(check))()
    assert statuses >= {200, 201, 202, 404, 422}
