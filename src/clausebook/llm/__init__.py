"""Calls to a language model. The only package that imports litellm."""
