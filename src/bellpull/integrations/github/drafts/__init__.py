"""The checks on a first response's text. They are pure functions; `checking.check_draft` runs them all."""
