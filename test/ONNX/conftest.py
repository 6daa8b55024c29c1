import pytest
import subject


@pytest.fixture(params=[subject.BACKEND] if subject.CHOSEN_BACKEND else ["cpu", "interpreter"])
def backend(request):
    return request.param


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
