"""Live cameras: one thread records each to the spool, and another counts from the spool."""
