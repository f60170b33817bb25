"""The built-in fields. Each module here ends with `FIELDS`, the `FieldSpec` of each field that it has a rule for.

Every run imports these modules to read the specs, so they compile no pattern (use `patterns.lazy`) and load no
weights until a rule is called.
"""
