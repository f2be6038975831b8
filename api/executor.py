"""graphql-core's executor, with a short cut for plain values and lists of objects."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter, index
from typing import Any

from graphql import (
    GraphQLEnumType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLOutputType,
    GraphQLScalarType,
    get_nullable_type,
    is_non_null_type,
)
from graphql.execution import Executor
from graphql.pyutils import Path, Undefined

type Read = Callable[[Any], Any]
# A field's key and nodes; then, for a plain value, how to read and write it, and whether it may be null.
type Step = tuple[str, Any, Read | None, Any, bool]

_BUILT_IN: dict[str, Read] = {"String": str, "ID": str, "Int": index, "Boolean": bool}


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
    if isinstance(inner, GraphQLScalarType):
        return _BUILT_IN.get(inner.name, inner.coerce_output_value)
    return None


class QuickExecutor(Executor[Any]):
    """Most of a large answer is plain values. Anything else, and any failure, takes the library's way."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._plans: dict[int, tuple[object, list[Step]]] = {}

    def complete_iterable_value(
        self, item_type: GraphQLOutputType, fields: Any, info: Any, path: Path, items: Any, context: Any
    ) -> Any:
        if not isinstance(item_type, GraphQLNonNull) or not isinstance(item_type.of_type, GraphQLObjectType):
            return super().complete_iterable_value(item_type, fields, info, path, items, context)
        # No item may be null, so an error in one is the whole list's.
        kind = item_type.of_type
        grouped = self.collect_subfields(kind, fields)[0]
        return [
            self.execute_fields(kind, item, Path(path, place, None), grouped, None)
            for place, item in enumerate(items)
        ]

    def execute_fields(
        self, parent: GraphQLObjectType, source: Any, path: Path | None, grouped: Any, context: Any
    ) -> Any:
        if (plan := self._plans.get(id(grouped))) is None:
            # The field set is kept with its plan, so that its id is not reused.
            plan = self._plans[id(grouped)] = grouped, [_step(parent, *field) for field in grouped.items()]
        results = {}
        for key, fields, read, coerce, nullable in plan[1]:
            if read:
                try:
                    if (value := read(source)) is not None:
                        results[key] = coerce(value)
                        continue
                    if nullable:
                        results[key] = None
                        continue
                except Exception:
                    pass
            value = self.execute_field(parent, source, fields, Path(path, key, parent.name), None)
            if value is not Undefined:
                results[key] = value
        return results


def _step(parent: GraphQLObjectType, key: str, fields: Any) -> Step:
    direct = _direct(parent, fields[0].node.name.value)
    if direct and (coerce := _leaf(direct[1])):
        return key, fields, direct[0], coerce, not is_non_null_type(direct[1])
    return key, fields, None, None, False
