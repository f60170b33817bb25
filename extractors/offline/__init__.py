"""The offline engine: rules and small trained models that run on this machine."""
