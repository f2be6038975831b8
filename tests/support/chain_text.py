"""Metadata that an account can post, and that has broken other programs."""

_MESSAGE = '{"app":"reversteem/0.1","action":"move",%s}'

HOSTILE_METADATA = [
    "\0",
    _MESSAGE % '"x":"\0"',
    _MESSAGE % r'"x":"\u0000\ud800"',
    "[" * 30_000,
    _MESSAGE % f'"index":{"[" * 30_000}{"]" * 30_000}',
    _MESSAGE % f'"index":{"9" * 5000},"moveNumber":1e999',
    _MESSAGE % '"index":19,"moveNumber":1e300',
    r'{"app":"reversteem/0.1","type":"game_start","invites":["\u0000","\udc00"],"tags":["\u0000\ud800"]}',
]
