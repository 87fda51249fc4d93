"""`bellpull agent check`: plays sample requests against a model in a simulation, and scores what was stored."""
