"""The model, its file, and adapting it to a cube."""
