"""Writing bodies into the folder of --save."""

from contextlib import suppress
from pathlib import Path

from pickytui.config.settings import Settings
from pickytui.errors import StoreError, os_words
from pickytui.model.body import Body
from pickytui.model.filenames import file_name
from pickytui.model.media import is_among, is_text_type, suffix_for
from pickytui.model.urls import split


def is_saved(settings: Settings, url: str, media_type: str) -> bool:
    if not settings.save:
        return False
    return is_among(settings.types, media_type, split(url)[1]) if settings.types else not is_text_type(media_type)


def save(folder: Path, url: str, media_type: str, body: Body) -> str:
    """Returns the file's name within the folder. It appears whole or not at all."""
    name = file_name(url, suffix_for(media_type, split(url)[1]))
    partial = (folder / name).with_suffix(".part")
    try:
        if partial.parent.is_symlink():
            raise StoreError(f"{partial.parent} is a link, which --save does not follow")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            file.writelines(body.chunks())
        partial.replace(folder / name)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise StoreError(f"cannot save into {folder}: {os_words(error)}; fix that and run the crawl again") from None
    return str(name)
