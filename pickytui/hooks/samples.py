"""The first pages of each host, from which `page.content` learns what they share."""

from cachetools import LRUCache

from pickytui.content.document import Source
from pickytui.model.compression import pack, unpack
from pickytui.model.media import HTML_TYPES
from pickytui.model.urls import host_of

_PAGES = 20
_LARGEST, _LARGEST_PACKED = 2_000_000, 100_000
_BYTES_KEPT = 16 << 20


class Sample:
    """The bodies are read only when someone asks."""

    def __init__(self) -> None:
        self.unread: list[tuple[Source, bytes]] = []
        self.size = self.pages = 0
        self._keys: list[frozenset[int]] = []

    def shared(self) -> frozenset[int]:
        from pickytui.content.derived.blocks import shared_blocks
        from pickytui.content.derived.page import block_keys

        unread, self.unread = self.unread, []
        self._keys += [block_keys(unpack(body), source) for source, body in unread]
        return shared_blocks(self._keys)


class Samples:
    def __init__(self) -> None:
        self._hosts = LRUCache[str, Sample](_BYTES_KEPT, lambda sample: sample.size + 1000)

    def add(self, source: Source, body: bytes) -> Sample:
        sample = self._hosts.get(host := host_of(source.url)) or Sample()
        is_wanted = source.media_type in HTML_TYPES and sample.pages < _PAGES and len(body) < _LARGEST
        if is_wanted and len(packed_body := pack(body)) < _LARGEST_PACKED:
            sample.unread.append((source, packed_body))
            sample.size, sample.pages = sample.size + len(packed_body), sample.pages + 1
            self._hosts[host] = sample
        return sample
