"""Tools. A class's docstring and fields are what the model reads."""
