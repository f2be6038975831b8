"""What one request may ask. docs/guarantees.md lists these for users."""

from collections.abc import Mapping

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    IntValueNode,
    OperationDefinitionNode,
    SelectionSetNode,
    VariableNode,
)

MAX_BODY_BYTES = 64 << 10
MAX_TOKENS = 2000
# The standard introspection query is 15 deep.
MAX_DEPTH = 20
MAX_ALIASES = 50
# With fragments written out.
MAX_SELECTIONS = 1000
# Validation compares every two fields of one name.
MAX_REPEATS = 50
MAX_PAGE = 200
# About one for each value in the largest possible answer.
MAX_COST = 150_000
MAX_SECONDS = 5
MAX_SUBSCRIPTIONS = 100
MAX_SOCKETS = 15_000

DEFAULT_PAGE = 20
_PAGED = {"games", "lobby", "leaderboard", "operations", "chat", "ratingHistory", "timeouts", "openings"}
_LENGTHS = {"moves": 60, "days": 366}
# Fields that cost the database, or the network, far more than one value.
_WEIGHTS = {"totalCount": 10, "stats": 30_000, "headToHead": 1000, "body": 10}


class Measure:
    """Refuses an operation that is too large. It needs no valid document, so it can run before validation."""

    def __init__(self, document: DocumentNode, variables: Mapping[str, object]) -> None:
        self._fragments = {
            definition.name.value: definition.selection_set
            for definition in document.definitions
            if isinstance(definition, FragmentDefinitionNode)
        }
        self._variables = dict(variables)
        self._selections = self._aliases = 0
        self.root_fields: set[str] = set()

    def check(self, operation: OperationDefinitionNode) -> None:
        for definition in operation.variable_definitions or ():
            if isinstance(definition.default_value, IntValueNode):
                self._variables.setdefault(
                    definition.variable.name.value, float(definition.default_value.value)
                )
        if (cost := self._cost(operation.selection_set, 1, 0)) > MAX_COST:
            raise GraphQLError(f"The query costs {cost}, and the limit is {MAX_COST}. Ask for smaller pages.")

    def _cost(self, selections: SelectionSetNode, depth: int, nesting: int) -> int:
        if max(depth, nesting) > MAX_DEPTH:
            raise GraphQLError(f"The query is nested more than {MAX_DEPTH} deep.")
        self._selections += len(selections.selections)
        if self._selections > MAX_SELECTIONS:
            raise GraphQLError(f"The query selects more than {MAX_SELECTIONS} fields.")
        cost = 0
        for node in selections.selections:
            if isinstance(node, FieldNode):
                cost += self._field_cost(node, depth)
            elif isinstance(node, InlineFragmentNode):
                cost += self._cost(node.selection_set, depth, nesting + 1)
            elif isinstance(node, FragmentSpreadNode) and (inner := self._fragments.get(node.name.value)):
                cost += self._cost(inner, depth, nesting + 1)
        return cost

    def _field_cost(self, field: FieldNode, depth: int) -> int:
        name = field.name.value
        if depth == 1:
            self.root_fields.add(name)
        if field.alias:
            self._aliases += 1
            if self._aliases > MAX_ALIASES:
                raise GraphQLError(f"The query has more than {MAX_ALIASES} aliases.")
        if field.selection_set is None:
            return _WEIGHTS.get(name, 1)
        length = self._page_size(field) if name in _PAGED else _LENGTHS.get(name, 1)
        return _WEIGHTS.get(name, 1) + length * self._cost(field.selection_set, depth + 1, 0)

    def _page_size(self, field: FieldNode) -> int:
        size: object = None
        for argument in field.arguments or ():
            if argument.name.value == "first" and isinstance(argument.value, VariableNode):
                size = self._variables.get(argument.value.name.value)
            elif argument.name.value == "first" and isinstance(argument.value, IntValueNode):
                size = float(argument.value.value)
        # A size out of range gets its own, clearer error.
        return int(size) if isinstance(size, int | float) and 1 <= size <= MAX_PAGE else DEFAULT_PAGE
