"""The built-in JSON Schemas and the default playbook."""
