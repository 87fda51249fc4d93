"""`bellpull init`: the command, and the steps for each type of channel."""
