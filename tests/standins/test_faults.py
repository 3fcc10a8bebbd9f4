from concurrent.futures import ThreadPoolExecutor

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from tests.standins.faults import Faults
from tests.standins.slack import SlackStandIn
from tests.standins.waiting import wait_until


@pytest.fixture
def slack():
    with SlackStandIn() as slack:
        yield slack


def post(slack):
    client = WebClient(slack.bot_token, base_url=slack.api_url, retry_handlers=[])
    return client.chat_postMessage(channel=slack.general, text="Hello")


def test_errors_last_for_the_given_number_of_calls(slack):
    slack.faults.rate_limit("chat.*", retry_after=7)
    slack.faults.fail("chat.postMessage", status=503)
    with pytest.raises(SlackApiError) as limited:
        post(slack)
    with pytest.raises(SlackApiError):
        post(slack)
    post(slack)
    assert limited.value.response.headers["Retry-After"] == "7"
    assert [call.status for call in slack.requests] == [429, 503, 200]
    assert len(slack.messages()) == 1


@pytest.mark.parametrize(("after", "posted"), [(False, 0), (True, 1)])
def test_a_connection_drops_before_or_after_the_effect(slack, after, posted):
    slack.faults.drop("chat.postMessage", after=after)
    with pytest.raises(ConnectionError):
        post(slack)
    assert len(slack.messages()) == posted


def test_a_held_call_takes_effect_when_released(slack):
    with ThreadPoolExecutor() as pool, slack.faults.hold("chat.postMessage") as hold:
        pool.submit(post, slack)
        hold.wait_until_reached()
        assert slack.messages() == []
    assert len(slack.messages()) == 1


def test_stopping_ends_a_held_call():
    with ThreadPoolExecutor() as pool:
        with SlackStandIn() as slack:
            hold = slack.faults.hold("*")
            posting = pool.submit(post, slack)
            hold.wait_until_reached()
        assert isinstance(posting.exception(), ConnectionError)


def test_a_seed_repeats_its_faults():
    def draw(seed):
        faults = Faults()
        faults.randomly(seed, rate=0.5)
        return [faults.next_for("route") for _ in range(30)]

    assert draw(1) == draw(1) != draw(2)


def test_a_time_out_says_what_was_awaited():
    with pytest.raises(AssertionError, match="for a miracle"):
        wait_until(lambda: False, 0, "a miracle")
