"""What the Matrix, Slack and Discord channels share."""
