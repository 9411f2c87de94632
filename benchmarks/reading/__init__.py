"""How often the screenshot reader is right, on pictures of made-up games."""
