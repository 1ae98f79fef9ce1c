"""Whose turn it is. Nothing here waits or touches the store: it is given values and a clock.

`Frontier` has a queue for each origin, and joins parts that each own their state:

- `scheduler`, `pacer`: which host is due, and when it is due next.
- `picker`, `limits`: which of its jobs goes, and whether the limits allow that.
- `loader`, `reader`, `front`: which hosts are in memory, what to read from the store, and the jobs at hand.
- `health`, `origin_health`: retries and holds, and whether an origin is up.
- `login`: whether a login still holds.
- `turns`, `in_flight`: leases that wait for a further turn, and the count of work under way.

Its words:

- Gate: where requests wait for their turns. Each host has one, or shares one under --share-delay.
- Miss: a request that reached no server.
- Rest: the short wait after a miss.
- Hold: a long wait for an origin that is down. Its URLs stay queued.
- Suspended: a queue that starts no URL until its robots.txt or its login is committed.
- Leaving: a host that starts no more URLs here, so that another worker can have it.
"""
