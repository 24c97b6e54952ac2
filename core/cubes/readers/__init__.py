"""One reader a format. Each says what its file declares, and how to read the pixels."""
