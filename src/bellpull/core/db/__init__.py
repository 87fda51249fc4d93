"""The database: connections, shared tables, leases, retention and migrations."""
