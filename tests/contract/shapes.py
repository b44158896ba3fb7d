"""Holds a JSON value to an OpenAPI schema, with every object closed.

A JSON Schema validator would let an undescribed field through, and GitHub spreads one object's
fields over several `allOf` and `anyOf` parts, so the parts cannot be closed one at a time.
"""

from functools import reduce
from itertools import product

TYPES = {
    type(None): {"null"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    str: {"string"},
    list: {"array"},
    dict: {"object"},
}


class Description:
    def __init__(self, document):
        self.document = document

    def resolve(self, node):
        while "$ref" in node:
            node = reduce(dict.__getitem__, node["$ref"].split("/")[1:], self.document)
        return node

    def mismatches(self, value, schema, where, *, complete):
        """With `complete`, a required field that is absent counts too."""
        attempts = (self._check(value, parts, where, complete) for parts in self._readings(schema))
        return min(attempts, key=len)

    def _readings(self, schema):
        """Each way to satisfy the schema, as a list of plain schemas that must all hold."""
        schema = self.resolve(schema)
        factors = [self._readings(part) for part in schema.get("allOf", ())]
        for choices in filter(None, (schema.get("anyOf"), schema.get("oneOf"))):
            factors.append([reading for choice in choices for reading in self._readings(choice)])
        return [
            [schema, *(part for reading in chosen for part in reading)]
            for chosen in product(*factors)
        ]

    def _check(self, value, parts, where, complete):
        if value is None and any(part.get("nullable") for part in parts):
            return []
        problems = [f"{where} {fault}" for part in parts for fault in _faults(value, part)]
        if problems:
            return problems
        if isinstance(value, dict):
            return self._check_fields(value, parts, where, complete)
        if isinstance(value, list):
            schema = {"allOf": [part["items"] for part in parts if "items" in part]}
            for item in value:
                problems += self.mismatches(item, schema, f"{where}[]", complete=complete)
        return problems

    def _check_fields(self, value, parts, where, complete):
        required = [name for part in parts if complete for name in part.get("required", ())]
        problems = [f"{where}.{name} is required" for name in required if name not in value]
        named = [part["properties"] for part in parts if "properties" in part]
        others = [
            part["additionalProperties"]
            for part in parts
            if isinstance(part.get("additionalProperties"), dict)
        ]
        for name, field in value.items():
            if schemas := [fields[name] for fields in named if name in fields] or others:
                schema = {"allOf": schemas}
                problems += self.mismatches(field, schema, f"{where}.{name}", complete=complete)
            elif named:
                problems.append(f"{where}.{name} is not described")
        return problems


def _faults(value, schema):
    allowed = schema.get("type", [])
    allowed = [allowed] if isinstance(allowed, str) else allowed
    if allowed and TYPES[type(value)].isdisjoint(allowed):
        yield f"is {value!r:.40}, not of type {' or '.join(allowed)}"
    elif "enum" in schema and value not in schema["enum"]:
        yield f"is {value!r:.40}, not one of {schema['enum']}"
    elif isinstance(value, str | list):
        unit = "Length" if isinstance(value, str) else "Items"
        if not schema.get(f"min{unit}", 0) <= len(value) <= schema.get(f"max{unit}", len(value)):
            yield f"may not have length {len(value)}"
