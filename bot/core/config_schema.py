"""The JSON Schema of a TOML file, from the model that reads it."""

from pydantic import BaseModel

from bot.core.values import Json


def schema_of(model: type[BaseModel]) -> Json:
    whole = model.model_json_schema()
    definitions = whole.pop("$defs", {})
    return {"$schema": "http://json-schema.org/draft-07/schema#", **_plain(whole, definitions)}


def _plain(rule: Json, definitions: Json) -> Json:
    """With no references, for simple editors, and no null, which TOML cannot write."""
    rule = {key: value for key, value in rule.items() if key != "title" and value is not None}
    if choices := rule.pop("anyOf", None):
        [only] = (choice for choice in choices if choice != {"type": "null"})
        return _plain(only | rule, definitions)
    if reference := rule.pop("$ref", None):
        rule.pop("default", None)  # each of its keys has its own
        return _plain(definitions[reference.rpartition("/")[2]] | rule, definitions)
    if names := rule.get("propertyNames", {}).get("enum"):
        each = rule.pop("additionalProperties")
        del rule["propertyNames"]
        rule["additionalProperties"] = False
        rule["properties"] = {
            name: each | {"description": each["description"].format(key=name)} for name in names
        }
    for key in ("items", "additionalProperties"):
        if rule.get(key):
            rule[key] = _plain(rule[key], definitions)
    if inner := rule.get("properties"):
        rule["properties"] = {name: _plain(inner[name], definitions) for name in inner}
    return dict(sorted(rule.items(), key=lambda item: item[0] != "description"))
