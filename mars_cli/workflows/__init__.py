"""A file for each job: it plans the work, runs it and returns a record."""
