import pytest

from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.host_side.library import compile_host_source, link_host_library
from tests.support.host_sources import SOURCES


@pytest.fixture(scope="session")
def tilings_object(compiler, tmp_path_factory):
    output = tmp_path_factory.mktemp("tilings") / "tilings.o"
    assert not compile_host_source(compiler, SOURCES / "tilings.cpp", output, SOURCES, []).warnings
    return output


@pytest.fixture(scope="session")
def library(compiler, tilings_object):
    link_host_library(compiler, [tilings_object], tilings_object.with_suffix(".so"))
    return HostLibrary(tilings_object.with_suffix(".so"), DEFAULT_SOC, SOURCES)
