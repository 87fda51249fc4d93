"""What every two-way channel does: pairing, cards, replies, commands and chat."""
