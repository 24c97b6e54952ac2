"""The command line and the worker loop: thin, over the jobs."""
