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
QUICK = settings(
    max_examples=3,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def test_generated_requests_get_the_responses_that_the_document_describes(app, serve):
    api = serve(app)
    kb_id = str(api.kb_id())
    api.ask("Is there anything to list?")
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    statuses = set()

    def check(case):
        # A real knowledge base, or hardly a request would get past the 404. Its own deletion is spared.
        if "{kb_id}/" in case.path:
            case.path_parameters["kb_id"] = kb_id
        if isinstance(case.body, dict) and "knowledge_base_id" in case.body:
            case.body["knowledge_base_id"] = kb_id
        headers = {"Authorization": f"Bearer {KEY}"}
        statuses.add(case.call_and_validate(api.address, headers=headers, checks=CHECKS).status_code)

    for found in schema.get_all_operations():
        operation = found.ok()
        cases = operation.as_strategy()
        if operation.body or operation.query:
            cases |= operation.as_strategy(GenerationMode.NEGATIVE)
        QUICK(given(cases)(check))()
    assert statuses >= {200, 201, 202, 404, 422}
