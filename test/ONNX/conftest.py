from pathlib import Path

import pytest

# Each back end has a manifest in the end-to-end suite.
MANIFESTS = Path(__file__).parents[1].glob("EndToEnd/expected_failures/*.toml")


@pytest.fixture(params=sorted(manifest.stem for manifest in MANIFESTS))
def backend(request):
    return request.param


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
