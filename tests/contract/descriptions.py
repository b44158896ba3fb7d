"""Holds all that passed through the GitHub stand-in to GitHub's published descriptions."""

import json
import re
from functools import cache
from pathlib import Path

import graphql

from tests.contract.shapes import Description

NODE_MODULES = Path(__file__).parent / "node_modules"

_REST = NODE_MODULES / "@octokit/openapi/generated/api.github.com.json"
_WEBHOOKS = NODE_MODULES / "@octokit/openapi-webhooks/generated/api.github.com.json"
_GRAPHQL = NODE_MODULES / "@octokit/graphql-schema/schema.json"
_EXAMPLES = NODE_MODULES / "@octokit/webhooks-examples"

INSTALLED = all(path.exists() for path in (_REST, _WEBHOOKS, _GRAPHQL, _EXAMPLES))
MISSING = "GitHub's API descriptions are not installed: run `npm ci --prefix tests/contract`"
# The descriptions allow this in some places only, but the App must survive it in all.
_DELETED_FORK = ".head.repo is None"


def violations(hub) -> list[str]:
    """One line for each distinct departure, in a request, a response or a webhook."""
    found = [
        f"{exchange.method} {exchange.path}: {problem}"
        for exchange in list(hub.exchanges)
        for problem in (_graphql if exchange.path == "/graphql" else _rest)(exchange)
    ]
    found += [
        f"webhook {delivery.event}.{delivery.action}: {problem}"
        for delivery in list(hub.deliveries)
        for problem in _webhook(delivery)
    ]
    return [problem for problem in dict.fromkeys(found) if _DELETED_FORK not in problem]


@cache
def graphql_schema():
    introspection = json.loads(_GRAPHQL.read_bytes())
    return graphql.build_client_schema(introspection.get("data", introspection), assume_valid=True)


@cache
def _description(path):
    return Description(json.loads(path.read_bytes()))


def _rest(exchange):
    rest, operation = _description(_REST), _operation(exchange.method.lower(), exchange.path)
    if operation is None:
        yield "GitHub describes no such operation"
        return
    if exchange.endpoint is None:
        yield "the stand-in does not serve this operation"
    yield from _query(rest, operation, exchange.query)
    yield from _request_body(rest, operation, exchange.request)
    if exchange.status >= 300:
        return
    if exchange.status == 204 and "204" in operation["responses"]:
        return
    if response := operation["responses"].get(str(exchange.status)):
        schema = _json_schema(rest.resolve(response))
        yield from rest.mismatches(exchange.response, schema, "response", complete=False)
    else:
        yield f"status {exchange.status} is not described"


@cache
def _operation(method, path):
    candidates = [
        (template, operations[method])
        for template, operations in _description(_REST).document["paths"].items()
        if method in operations and _fits(template, path)
    ]
    # Both `issues/comments` and `issues/{issue_number}` can fit; the more literal one is meant.
    return min(candidates, key=lambda found: found[0].count("{"), default=(None, None))[1]


def _fits(template, path):
    return template.count("/") == path.count("/") and all(
        wanted == given or (given and wanted.startswith("{"))
        for wanted, given in zip(template.split("/"), path.split("/"), strict=True)
    )


def _query(rest, operation, query):
    parameters = map(rest.resolve, operation.get("parameters", ()))
    schemas = {each["name"]: each["schema"] for each in parameters if each["in"] == "query"}
    for name, text in query.items():
        if name not in schemas:
            yield f"query.{name} is not described"
            continue
        is_integer = schemas[name].get("type") == "integer" and re.fullmatch(r"-?\d+", text)
        value = int(text) if is_integer else text
        yield from rest.mismatches(value, schemas[name], f"query.{name}", complete=True)


def _request_body(rest, operation, body):
    described = operation.get("requestBody")
    if described is None:
        if body is not None:
            yield "the operation takes no body"
    elif body is not None or described.get("required"):
        yield from rest.mismatches(body, _json_schema(described), "request", complete=True)


def _graphql(exchange):
    """Answers need no check: the stand-in executes a subset of GitHub's schema."""
    request = exchange.request or {}
    definitions, errors = _validated(request.get("query", ""))
    if not errors:
        variables = request.get("variables") or {}
        coerced = graphql.get_variable_values(graphql_schema(), definitions, variables)
        errors = coerced if isinstance(coerced, list) else []
    return [error.message for error in errors]


@cache
def _validated(text):
    """The document's variable definitions, and its errors."""
    try:
        document = graphql.parse(text)
    except graphql.GraphQLError as error:
        return (), [error]
    operation = graphql.get_operation_ast(document)
    definitions = (operation and operation.variable_definitions) or ()
    return definitions, graphql.validate(graphql_schema(), document)


def _webhook(delivery):
    webhooks = _description(_WEBHOOKS)
    name = f"{delivery.event}-{delivery.action}".replace("_", "-").removesuffix("-")
    if name not in webhooks.document["webhooks"]:
        return ["GitHub describes no such webhook"]
    schema = _json_schema(webhooks.document["webhooks"][name]["post"]["requestBody"])
    return webhooks.mismatches(delivery.payload, schema, "payload", complete=False)


def _json_schema(message):
    return message["content"]["application/json"]["schema"]
