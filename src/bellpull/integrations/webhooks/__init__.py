"""Accepts what programs already send to other services. Each format translates into `notify_user` or `check_in`."""
