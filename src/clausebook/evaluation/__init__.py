"""Labels: measuring an engine against them, and teaching from them."""
