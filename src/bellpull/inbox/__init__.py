"""What the owner does with a notice that has arrived: replies to it, or marks it as done."""
