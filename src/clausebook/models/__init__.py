"""Small local models, run on ONNX Runtime without torch."""
