"""What a channel, a calendar and a weather service must provide."""
