"""What a frontend asks most, limited to fields that a server with no engine can give too."""

LOBBY_FIELDS = "title status black white preset timeoutMinutes moveCount"
BOARD_FIELDS = "status black white board moveCount transcript result endReason"
MOVE_FIELDS = "number color index square secondsSpent late"

QUERIES = {
    "lobby": f"""query($status: GameStatus!, $preset: Preset!) {{
        games(filter: {{status: [$status], preset: $preset}}) {{ nodes {{ id {LOBBY_FIELDS} }} }} }}""",
    "board": f"query($id: ID!) {{ game(id: $id) {{ id {BOARD_FIELDS} }} }}",
    "replay": f"query($id: ID!) {{ game(id: $id) {{ id moves {{ {MOVE_FIELDS} }} }} }}",
}
LOBBIES = [
    {"status": status, "preset": preset}
    for status in ("OPEN", "ACTIVE")
    for preset in ("BLITZ", "RAPID", "STANDARD", "DAILY", "CUSTOM")
]
WATCH = f"""subscription($id: ID!) {{
    game(id: $id) {{ id {BOARD_FIELDS} turn legalMoves score {{ black white }} }} }}"""
