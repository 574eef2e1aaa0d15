"""Files that only save work never give back anything but what was written, under the same key."""

from hypothesis import given, settings
from hypothesis import strategies as st

from opsrepo.checksummed import checksummed, read_checksummed, write_checksummed
from opsrepo.fingerprints import digest, digest_of


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.binary(), st.text(), st.data())
def test_only_the_whole_file_under_its_own_key_is_read(tmp_path_factory, content, key, data):
    path = tmp_path_factory.getbasetemp() / "checksummed"
    write_checksummed(path, content, key)
    assert read_checksummed(path, key) == content
    assert read_checksummed(path, f"{key}x") is None
    whole = bytearray(checksummed(content, key))
    at = data.draw(st.integers(0, len(whole) - 2))
    for damaged in (whole[:at], whole + b"\n", whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
        path.write_bytes(damaged)
        assert read_checksummed(path, key) is None


def test_a_file_that_cannot_be_written_reads_as_missing(tmp_path):
    (tmp_path / "file").touch()
    write_checksummed(tmp_path / "file" / "kept", b"lost")
    assert read_checksummed(tmp_path / "file" / "kept") is None


def test_digests_are_sha_256_and_keep_facts_apart():
    # The example of FIPS 180.
    assert digest(b"abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert len({digest_of("ab", "c"), digest_of("a", "bc"), digest_of(["ab", "c"]), digest_of("\udc80")}) == 4
