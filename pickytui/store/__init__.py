"""The crawl, in a file or in PostgreSQL. All SQL lives here.

- `crawl`: the public `Crawl`, made of `commands` and `queries`. The front ends call those too.
- `writer`: what the engine reads and commits.
- `search`: the indexes of words and of passages, and the ranks.
- `schema`, `migrations`: the tables, as peewee models, and upgrades from older formats.
- `backends`: the two databases.

Statements are built with peewee. One that runs for every page is marked `@prepared`, and is built only once. SQL is
written by hand in the backends, and for writes of many rows at once.
"""
