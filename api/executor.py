"""graphql-core's executor, with a short cut for fields that take no arguments."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

from graphql import (
    GraphQLEnumType,
    GraphQLList,
    GraphQLObjectType,
    GraphQLOutputType,
    GraphQLScalarType,
    get_nullable_type,
    is_non_null_type,
)
from graphql.execution import Executor
from graphql.pyutils import Path, Undefined

type Read = Callable[[Any], Any]


@cache
def _direct(parent: GraphQLObjectType, name: str) -> tuple[Read, GraphQLOutputType] | None:
    """How to read a field with no resolver machinery, if it needs neither arguments nor `info`."""
    field = parent.fields.get(name)
    if field is None or field.args or not (definition := field.extensions.get("strawberry-definition")):
        return None
    if (resolver := definition.base_resolver) is None:
        return attrgetter(definition.python_name), field.type
    return None if resolver.info_parameter else (resolver.wrapped_func, field.type)


@cache
def _leaf(kind: GraphQLOutputType) -> Read | None:
    inner = get_nullable_type(kind)
    if isinstance(inner, GraphQLList):
        item = _leaf(inner.of_type)
        return item and (lambda values: [item(value) for value in values])
    if isinstance(inner, GraphQLEnumType):
        return {value.value: name for name, value in inner.values.items()}.__getitem__
    return inner.coerce_output_value if isinstance(inner, GraphQLScalarType) else None


class QuickExecutor(Executor[Any]):
    """Most of a large answer is plain values. Anything else, and any failure, takes the library's way."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._plans: dict[int, tuple[object, list[tuple[str, Any, Read | None, Any, bool]]]] = {}

    def execute_fields(
        self,
        parent_type: GraphQLObjectType,
        source_value: Any,
        path: Path | None,
        grouped_field_set: Any,
        position_context: Any,
    ) -> Any:
        if (plan := self._plans.get(id(grouped_field_set))) is None:
            # The field set is kept with its plan, so that its id is not reused.
            plan = self._plans[id(grouped_field_set)] = (
                grouped_field_set,
                self._plan(parent_type, grouped_field_set),
            )
        results = {}
        for key, fields, read, coerce, nullable in plan[1]:
            if read:
                try:
                    if (value := read(source_value)) is not None:
                        results[key] = coerce(value)
                        continue
                    if nullable:
                        results[key] = None
                        continue
                except Exception:
                    pass
            field_path = Path(path, key, parent_type.name)
            if (
                value := self.execute_field(parent_type, source_value, fields, field_path, None)
            ) is not Undefined:
                results[key] = value
        return results

    def _plan(self, parent: GraphQLObjectType, grouped: Any) -> list[tuple[str, Any, Read | None, Any, bool]]:
        plan: list[tuple[str, Any, Read | None, Any, bool]] = []
        for key, fields in grouped.items():
            direct = _direct(parent, fields[0].node.name.value)
            if direct and (coerce := _leaf(direct[1])):
                plan.append((key, fields, direct[0], coerce, not is_non_null_type(direct[1])))
            else:
                plan.append((key, fields, None, None, False))
        return plan
