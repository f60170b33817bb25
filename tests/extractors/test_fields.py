import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import clausebook
from clausebook import extractors, schemas
from clausebook.extractors.fields import spec_of, specs
from clausebook.extractors.schema import built_in_fields

NEW_FIELD = """
from clausebook.extractors.fields import FieldSpec
from clausebook.text.patterns import lazy
from clausebook.facts import Fact, Finding, Span, State

_SEAT = lazy(r"seated in (\\w+)")


def seat(case):
    match = _SEAT.search(case.text)
    return Finding.of(Fact(State.FOUND, match[1], Span(*match.span()), 0.9))


FIELDS = (FieldSpec("seat", seat, depends_on=("governing_law",), topic="tribunal", signs=("hearings~held",)),)
"""
USE_IT = """
import json
from clausebook.documents.document import Document
from clausebook.extractors.engine import Task
from clausebook.extractors.excerpts import choose
from clausebook.extractors.grounding.support import is_on_topic
from clausebook.facts import Finding, Fact, Span, State
from clausebook.job import job_for, key_for
from clausebook.settings import Settings

filler = "The goods are packed with care and sent by road to the warehouse named in the order.\\n\\n" * 100
document = Document(f"{filler}The tribunal is seated in Geneva.\\n\\n{filler}Hearings are held in Bern.\\n\\n{filler}")
job = job_for(Settings(model="offline"))
field = job.schema.field("seat")
laws = [{"governing_law": Finding.of(Fact(State.FOUND, law))} for law in ("Ohio", "Utah")]
print(json.dumps({
    "value": job.engine.extract(document, Task([field]))["seat"].value,
    "keys": len({key_for(job, "seat", law).inputs for law in laws}),
    "on_topic": [is_on_topic("seat", Span(0, 9), text) for text in ("The tribunal", "The goods")],
    "sent": " ".join(span.of(document.text) for span in choose(document, [field])),
}))
"""
READ_THE_SPECS = """
import re, sys
compiled_by, compile_ = [], re.compile
re.compile = lambda *args, **kw: compiled_by.append(sys._getframe(1).f_globals["__name__"]) or compile_(*args, **kw)
from clausebook.extractors.fields import specs
assert specs()
print([name for name in compiled_by if ".offline." in name], "numpy" in sys.modules)
"""


def python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_built_in_field_has_a_spec_but_those_of_the_playbook():
    assert specs().keys() == built_in_fields().keys() - {"risks", "risk_level"}
    assert all(spec.rule for spec in specs().values())
    assert {
        name for spec in specs().values() for name in spec.depends_on + spec.derived_from
    } <= specs().keys()


def test_a_users_field_declares_nothing():
    assert (spec_of("pets").rule, spec_of("pets").depends_on) == (None, ())


def test_a_new_field_needs_only_its_module_and_its_schema(tmp_path):
    copy = tmp_path / "clausebook"
    for package, folder in ((clausebook, ""), (extractors, "extractors"), (schemas, "schemas")):
        shutil.copytree(Path(package.__file__).parent, copy / folder, dirs_exist_ok=True)
    (copy / "extractors/offline/fields/seat.py").write_text(NEW_FIELD, "utf-8")
    schema = json.loads((copy / "schemas/contract.json").read_text("utf-8"))
    schema["properties"]["seat"] = {"type": ["string", "null"], "description": "Where disputes are decided."}
    (copy / "schemas/contract.json").write_text(json.dumps(schema), "utf-8")

    seen = json.loads(python(USE_IT, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}))

    assert (seen["value"], seen["keys"], seen["on_topic"]) == ("Geneva", 2, [True, False])
    assert "Geneva" in seen["sent"]
    assert "Bern" in seen["sent"]


def test_reading_the_specs_compiles_no_rule_and_loads_no_weights():
    assert python(READ_THE_SPECS).strip() == "[] False"
