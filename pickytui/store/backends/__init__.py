"""SQLite and PostgreSQL, and the few things in which they differ.

For another store, subclass `Database`, or `SharedDatabase` if many workers are to share it. Choose it by its address
in `factory.py`, and add its name to `tests/conftest.py`. A backend provides:

- A peewee database, and the few expressions that databases spell differently.
- A write lock, under which the ids of pages and events rise in the order of commits. A shared store also has
  transactions that take it only for their second part.
- The tables and the triggers of `schema.py`.
- An index of words, which may return too many pages but never too few.
- A lock that dies with its holder. A shared store also gives a clock, and a way to cut a worker off.
"""
