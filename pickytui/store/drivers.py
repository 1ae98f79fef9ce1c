"""peewee imports psycopg wherever that is installed, which takes longer than all the rest of a short command."""

import sys
from contextlib import suppress


def import_peewee_alone() -> None:
    """This changes what the whole process imports, so call it only in one that is ours."""
    if "psycopg" not in sys.modules:
        sys.modules["psycopg"] = None  # type: ignore[assignment]
        try:
            import peewee  # noqa: F401
        finally:
            del sys.modules["psycopg"]


def give_peewee_psycopg() -> None:
    """Make up for `import_peewee_alone`, if psycopg is installed."""
    import peewee

    with suppress(ImportError):
        import psycopg
        from psycopg.pq import TransactionStatus as Status
        from psycopg.types.json import Json, Jsonb

        vars(peewee).update(psycopg=psycopg, TransactionStatus=Status, Json_pg3=Json, Jsonb_pg3=Jsonb)
        for name in ("idle", "inerror", "unknown"):
            setattr(vars(peewee)["Psycopg3Adapter"], f"txn_{name}", Status[name.upper()])
