"""What is due: one versioned list of reminders and rules, and the one loop that fires them."""
