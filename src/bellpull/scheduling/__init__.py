"""Everything that comes due: triggers, reminders, jobs and monitors."""
