"""Parses, measures and validates a request's text, once for each distinct text."""

from collections import Counter
from functools import lru_cache
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    GraphQLError,
    GraphQLSchema,
    OperationDefinitionNode,
    Visitor,
    get_operation_ast,
    parse,
    validate,
    visit,
)
from msgspec import Struct

from api.limits import MAX_BODY_BYTES, MAX_DEPTH, MAX_REPEATS, MAX_TOKENS, Measure


class Request(Struct, frozen=True, rename="camel"):
    query: str
    variables: dict[str, Any] | None = None
    operation_name: str | None = None


class Document(Struct, frozen=True):
    node: DocumentNode
    operation: OperationDefinitionNode
    root_fields: set[str]


class Invalid(Exception):
    def __init__(self, errors: list[GraphQLError]) -> None:
        self.errors = errors


def prepare(schema: GraphQLSchema, request: Request) -> Document:
    """Raises Invalid."""
    try:
        node = _validated(schema, request.query)
        if (operation := get_operation_ast(node, request.operation_name or None)) is None:
            raise GraphQLError("operationName must name one of the document's operations.")
        measure = Measure(node, request.variables or {})
        measure.check(operation)
    except GraphQLError as error:
        raise Invalid([error]) from None
    return Document(node, operation, measure.root_fields)


@lru_cache(maxsize=256)
def _validated(schema: GraphQLSchema, query: str) -> DocumentNode:
    if len(query) > MAX_BODY_BYTES:
        raise GraphQLError(f"The query is longer than {MAX_BODY_BYTES} characters.")
    try:
        document = parse(query, max_tokens=MAX_TOKENS)
        for definition in document.definitions:
            if isinstance(definition, OperationDefinitionNode):
                Measure(document, {}).check(definition)
        visit(document, _Repeats())
        errors = validate(schema, document, max_errors=10)
    except RecursionError:
        raise GraphQLError(f"The query is nested more than {MAX_DEPTH} deep.") from None
    if errors:
        raise Invalid(errors)
    return document


class _Repeats(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self._seen: Counter[str] = Counter()

    def enter_field(self, field: FieldNode, *_: object) -> None:
        name = (field.alias or field.name).value
        self._seen[name] += 1
        if self._seen[name] > MAX_REPEATS:
            raise GraphQLError(f"The query selects `{name}` more than {MAX_REPEATS} times.")
