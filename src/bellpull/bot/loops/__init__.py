"""The loops that receive a bot's messages and send its replies."""
