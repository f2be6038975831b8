"""What became of an operation."""

from enum import StrEnum


class Verdict(StrEnum):
    ACCEPTED = "ACCEPTED"
    CHAT = "CHAT"
    EDIT_IGNORED = "EDIT_IGNORED"
    DELETE_IGNORED = "DELETE_IGNORED"
    NOT_DIRECT_REPLY = "NOT_DIRECT_REPLY"
    GAME_OVER = "GAME_OVER"
    MALFORMED = "MALFORMED"
    ALREADY_JOINED = "ALREADY_JOINED"
    OWN_GAME = "OWN_GAME"
    NOT_INVITED = "NOT_INVITED"
    WRONG_MOVE_NUMBER = "WRONG_MOVE_NUMBER"
    NOT_YOUR_TURN = "NOT_YOUR_TURN"
    ILLEGAL_MOVE = "ILLEGAL_MOVE"
    NOT_STARTED = "NOT_STARTED"
    FIRST_MOVE_EXEMPT = "FIRST_MOVE_EXEMPT"
    WRONG_COLOR = "WRONG_COLOR"
    NOT_OPPONENT = "NOT_OPPONENT"
    TOO_EARLY = "TOO_EARLY"
    CLAIM_FORFEITED = "CLAIM_FORFEITED"


REASONS = {
    Verdict.ACCEPTED: "It counts.",
    Verdict.CHAT: "It is no join, move or claim.",
    Verdict.EDIT_IGNORED: "Only the first version of a comment counts.",
    Verdict.DELETE_IGNORED: "Deleting a comment does not take it back.",
    Verdict.NOT_DIRECT_REPLY: "An action must reply to the game's post, not to another reply.",
    Verdict.GAME_OVER: "The game had already ended.",
    Verdict.MALFORMED: "Its index, moveNumber or claimAgainst is missing or not valid.",
    Verdict.ALREADY_JOINED: "Someone else joined first.",
    Verdict.OWN_GAME: "Black cannot also play White.",
    Verdict.NOT_INVITED: "The game is for invited accounts only.",
    Verdict.WRONG_MOVE_NUMBER: "Its moveNumber is not the number of moves played.",
    Verdict.NOT_YOUR_TURN: "It was not this account's turn.",
    Verdict.ILLEGAL_MOVE: "The square is taken, or the move flips nothing.",
    Verdict.NOT_STARTED: "Nobody had joined yet.",
    Verdict.FIRST_MOVE_EXEMPT: "The first move has no time limit.",
    Verdict.WRONG_COLOR: "It names the side that was not to move.",
    Verdict.NOT_OPPONENT: "Only the waiting player can claim.",
    Verdict.TOO_EARLY: "The time had not run out.",
    Verdict.CLAIM_FORFEITED: "The claimant had tampered with the thread.",
}
