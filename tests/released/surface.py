"""Describes all that a program can rely on, as lists of lines.

Where order is part of the promise, as with columns, a list keeps it. The others are sorted.
"""

import csv
import dataclasses
import inspect
import json
import os
import re
import sys
from pathlib import Path

import anyio
import duckdb
import icalendar
import mcp
import openpyxl
from prefect.flows import load_flow_from_entrypoint

import clausebook
from clausebook.settings import Settings
from tests.released import workspace
from tests.scripted import ScriptedModel

SNAPSHOT = Path(__file__).with_name("surface.json")
_TABLES = ("contracts", "obligations", "risks", "deadlines", "evidence")
_MSA = "master-services-agreement.pdf"
# Prefect keeps these in the deployments that `schedule` has made.
_ENTRY_POINTS = ("clausebook.flows.scheduled.extraction", "clausebook.flows.scheduled.maintenance")


def describe(at):
    # `_json_output` makes a run, so that the tables after it are those of the code under test.
    parts = (anyio.run(_mcp, at), _json_output(at), _tables(at), _exports(at), _commands(), _python())
    return {name: lines for part in parts for name, lines in part}


def _commands(*command):
    text = workspace.clausebook(*command, "--help")
    name = " ".join(["clausebook", *command])
    usage = text.partition("\n\n")[0].partition("[OPTIONS]")[2]
    options = text.partition("\nOptions:\n")[2].partition("\n\n")[0]
    flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)( \S)?", options, re.MULTILINE)
    yield f"{name}: arguments", re.findall(r"[A-Z]{2,}", usage)
    yield f"{name}: flags", sorted(flag + " VALUE" * bool(value) for flag, value in flags)
    for each in re.findall(r"^  (\w[\w-]*)", text.partition("\nCommands:\n")[2], re.MULTILINE):
        yield from _commands(*command, each)


def _python():
    yield "python names", sorted(clausebook.__all__)
    yield "python UsageError", [each.__name__ for each in clausebook.UsageError.__mro__]
    parameters = inspect.signature(clausebook.run).parameters.values()
    yield "python run", [str(each.replace(annotation=each.empty)) for each in parameters]
    for kind in (clausebook.Summary, clausebook.Estimate, clausebook.Failure):
        fields = [f"{each.name}: {inspect.formatannotation(each.type)}" for each in dataclasses.fields(kind)]
        properties = [name for name, each in vars(kind).items() if isinstance(each, property)]
        yield f"python {kind.__name__}", sorted(re.sub(r"(\w+\.)+", "", each) for each in fields + properties)
    settings = Settings.model_json_schema()
    yield "settings", _accepted(settings, settings)
    yield "flows", [f"{each} {load_flow_from_entrypoint(each).name}" for each in _ENTRY_POINTS]


def _json_output(at):
    labels = at.root / "labels.jsonl"
    labels.write_text(json.dumps({"file": "offline/alder.txt", "expected": {"governing_law": ["Peru"]}}))
    yield "run --json", _keys(at.json("run", at.offline, "--redo", code=1))
    for name, *arguments in (
        ("run --dry-run", at.offline),
        ("evaluate", labels),
        ("read", at.offline / _MSA),
        ("status",),
        ("state",),
        ("review",),
        ("search", "governed by the laws"),
        ("pin", "Dates are day first."),
        ("memory add", "Alder Mills ships on Tuesdays."),
        ("memory list",),
        ("memory search", "Cedar Forge invoices"),
        ("ask --list",),
    ):
        yield f"{name} --json", _keys(at.json(*name.split(), *arguments))
    with ScriptedModel(lambda _: "Three.") as model:
        yield "ask --json", _keys(at.json("ask", "How many are there?", *workspace.model_flags(model)))


def _tables(at):
    with duckdb.connect(at.workspace / "results.duckdb", read_only=True) as results:
        tables = [name for (name,) in results.sql("SHOW TABLES").fetchall()]
        for source in (*tables, "deadlines_on('2028-01-01')", "changes_between(1, 2)"):
            yield f"sql {source}", _columns(results.sql(f"FROM {source}"))
        macros = "SELECT function_name, parameters FROM duckdb_functions() WHERE NOT internal"
        found = results.sql(f"{macros} AND schema_name = 'main'").fetchall()
        yield "sql macros", sorted(f"{name}({', '.join(parameters)})" for name, parameters in found)


def _exports(at):
    def export(kind, *flags):
        at("export", file := at.root / f"export.{kind}", "--as-of=2026-06-01", *flags)
        return file

    for table in _TABLES:
        with export("csv", f"--table={table}").open(encoding="utf-8", newline="") as file:
            yield f"export csv {table}", next(csv.reader(file))
        with duckdb.connect() as database:
            parquet = database.read_parquet(str(export("parquet", f"--table={table}")))
            yield f"export parquet {table}", _columns(parquet)
    book = openpyxl.load_workbook(export("xlsx"))
    yield "export xlsx", book.sheetnames
    for sheet in book:
        yield f"export xlsx {sheet.title}", [cell.value for cell in sheet[1]]
    yield "export jsonl", _keys([json.loads(line) for line in export("jsonl").read_bytes().splitlines()])
    parts = icalendar.Calendar.from_ical(export("ics").read_bytes()).walk()
    yield "export ics", sorted({f"{part.name} {name}" for part in parts for name in part})


async def _mcp(at):
    arguments = ["-m", "clausebook", "mcp", f"--workspace={at.workspace}", "--allow-write"]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    found = []
    async with mcp.Client(server) as client:
        for tool in (await client.list_tools()).tools:
            found.append((f"mcp tool {tool.name}", _accepted(tool.input_schema, tool.input_schema)))
        for prompt in (await client.list_prompts()).prompts:
            needed = sorted(each.name for each in prompt.arguments if each.required)
            names = sorted(each.name for each in prompt.arguments)
            found.append((f"mcp prompt {prompt.name}", [*names, f"requires {needed}"]))
        resources = [each.uri for each in (await client.list_resources()).resources]
        resources += [e.uri_template for e in (await client.list_resource_templates()).resource_templates]
        found.append(("mcp resources", sorted(resources)))
        for tool, given in {
            "search_contracts": {"query": "governed by the laws"},
            "get_contract": {"contract": "birchwood.txt"},
            "query_sql": {"sql": "SELECT 1 AS n"},
            "run_status": {},
            "search_memory": {"query": "Cedar Forge invoices"},
            "save_note": {"text": "Damson Works bills each quarter in arrears."},
            "pin_convention": {"text": "Sums are in dollars."},
            "correct_fact": {"contract": "birchwood.txt", "field": "term", "value": "3 years"},
        }.items():
            found.append(
                (f"mcp result {tool}", _keys((await client.call_tool(tool, given)).structured_content))
            )
    return found


def _columns(relation):
    return [f"{name} {kind}" for name, kind in zip(relation.columns, relation.types, strict=True)]


def _keys(value, place=""):
    """Each key of a JSON value, and each type but null that it is seen to have."""
    if isinstance(value, dict):
        lines = [f"{place}.{key}" for key in value]
        lines += [line for key, each in value.items() for line in _keys(each, f"{place}.{key}")]
    elif isinstance(value, list):
        lines = [line for each in value for line in _keys(each, f"{place}[]")]
    else:
        kinds = {str: "string", bool: "boolean", int: "number", float: "number"}
        lines = [] if value is None else [f"{place} {kinds[type(value)]}"]
    return sorted(set(lines))


def _accepted(schema, root, place=""):
    """Each name, type and choice that a JSON Schema takes, and what it cannot do without."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    lines = [f"{place} {kind}" for kind in schema.get("enum") or [schema.get("type")] if kind]
    if "properties" in schema:
        lines.append(f"{place} requires {sorted(schema.get('required', []))}")
    inner = [(each, place) for each in schema.get("anyOf", [])]
    inner += [(each, f"{place}.{name}") for name, each in schema.get("properties", {}).items()]
    inner += [(each, f"{place}.*") for each in schema.get("patternProperties", {}).values()]
    inner += [(schema["items"], f"{place}[]")] if "items" in schema else []
    lines += [line for each, at in inner for line in _accepted(each, root, at) or [at]]
    return sorted({line.strip() for line in lines})
