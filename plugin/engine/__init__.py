"""Finding, installing and talking to the engine, which runs in processes of its own."""
