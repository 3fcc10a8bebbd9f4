"""One Slack workspace: Web API, Socket Mode, signed HTTP delivery, response URLs and file downloads.

    with SlackStandIn(team_id="T0000000001") as slack:
        question = slack.ask("When is the exam?")
        [reply] = slack.wait_for_replies(question)
        assert "Friday" in text_of(reply) and not pings(reply) and not previews(reply)

Messages and views are dicts in Slack's own shape (a message also has "channel"), copied when returned.
Users and channels are ids. `user` defaults to `member`, `channel` to `general`.

Set-up
    env, http_env, bot_token, app_token, signing_secret, api_url, team_id, bot_user, mention
    owner, admin, member, guest, stranger; add_user(name, admin=, owner=, guest=, stranger=)
    general, private, without_bot, shared; add_channel(name, private=, bot=, shared=); dm(user)
    update_user(id, is_admin=False), update_channel(id, is_member=False), add_usergroup(users)
    set_usergroup(id, users); with redirecting_files() as host: ...
    scopes, subscriptions (sets to change); limits (ack, trigger, response_url, response_uses, page_size,
    metered)
    deliver_over_http(url)      in place of Socket Mode; start the product with `http_env`

What users do (files: see tests.standins.uploads)
    say(text, user=, channel=, thread=, files=, broadcast=) -> message; `thread` is any message in it
    ask(text, ...)              say, with the bot mentioned first
    bot_says(text, ...)         another bot's post
    edit(message, text), delete(message), pin(message, pinned=True), make_private(channel, members)
    canvas(title, markdown, channel=) -> file; the same title edits it; `files` takes it
    with unheard(): ...         no event is sent for what happens inside
    command("/kb", "list", user=, channel=) -> Delivery
    shortcut(callback_id, message, user=) -> Delivery
    click(message_or_view, label_or_action_id_or_value, user=) -> Delivery
    submit(view, {block_or_action_id: value}, files=) -> the ack's payload
  The last four wait for the ack (the first three take `wait=False`). Events said while nothing is
  connected arrive with the next connection. `say` escapes &, < and > outside mentions and links.

Delivery (type, payload, acked, ack, attempt)
    deliveries, deliveries_of(message), unacked(), wait_for_acks(message=None)
    redeliver(message_or_delivery), wait_until_connected(), connections, disconnect(abruptly=False)

What users see
    messages(channel), thread(message), replies(message), bot_messages(channel=None), reload(message)
    ephemerals(user), modals(user), reactions(message)
    wait_for_replies(message, count=1), wait_for_bot_messages(channel, count=1),
    wait_for_ephemerals(user, count=1), wait_for_modal(user)
    text_of(message), buttons(message), pings(message) -> {"channel", "here", "everyone", ids},
    previews(message) -> the links that would unfurl

Routes for `.faults` and `.calls` are Web API method names, "response_url" and "download".
"""

from tests.standins.slack.rendering import buttons, pings, previews, text_of
from tests.standins.slack.standin import SlackStandIn

__all__ = ["SlackStandIn", "buttons", "pings", "previews", "text_of"]
