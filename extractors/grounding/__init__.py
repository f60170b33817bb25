"""Ties a model's answer to the text: locates its quotes and checks that they support it."""
