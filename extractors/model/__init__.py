"""The model engine: asks a language model, and believes only what the text supports."""
