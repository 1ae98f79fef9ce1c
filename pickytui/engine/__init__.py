"""The engine: it reads what the user wants from the store, fetches, and commits what it finds.

What holds everywhere:

- `commit` is the only write. It and the reads run one at a time in one thread or process, never on the event loop.
- Only plain values pass between the engine and the store (`model/batch.py`, `model/queue.py`).
- A URL has a place in the queue, a latest attempt and a latest good capture. Queueing touches only the first, and a
  failure only the second.
- Every request needs a turn from the frontier, also those of a browser. A lease that waits for another turn holds no
  --concurrency slot. After a command it gets none: its URL is read and judged again first.
- No request starts while a result has waited too long for its commit.
- Trouble with a page is never an exception: it comes back in the `Result`. Only trouble on this side stops a crawl.
- Parsers, the writer and the browser run under one supervisor (`util/children.py`), which replaces one that is late.
- Secret settings and cookies are sealed as they enter the store (`config/sealed.py`).
- An engine changes nothing in the process that it runs in. The command line tunes its own, in `run/process.py`.
"""
