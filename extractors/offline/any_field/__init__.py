"""Reads any field from its name, description and type, and better from examples.

`questions` turns a field into questions. Each goes through `shortlist`, `candidates`, `rank` and `decide`, which
`reading` joins. `features` and `cues` describe candidates for `rank`, and `recall` compares passages with those of
examples. `learning` shifts the ranker's shipped weights towards a user's examples.
"""
