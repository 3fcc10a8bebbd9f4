"""Local stand-ins for the services Footnote talks to, reached by the real client libraries over sockets.

`slack`, `discord`, `openai` and `hub` each describe their own API. What they share is in `server`
(lifetime, `.env`, `.requests`, `.violations`), `faults` (`.faults`), `waiting` and `uploads`.
"""
