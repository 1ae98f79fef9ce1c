import pytest

from pickytui.rules.addresses import is_private


@pytest.mark.parametrize(
    "address",
    "127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1 0.0.0.0 224.0.0.1 "  # noqa: SIM905
    ":: ::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:7f00:1::".split(),
)
def test_private_addresses_are_known_however_they_are_wrapped(address):
    assert is_private(address)


def test_public_addresses_pass():
    assert not any(map(is_private, ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1"]))
