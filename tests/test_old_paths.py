"""tests/test_released_names.py imports every old path. These are the finer points."""

from importlib import import_module

import pytest


def test_an_old_path_gives_the_very_module_that_moved():
    from golem.control import fleet

    assert fleet is import_module("golem.control.fleet") is import_module("golem.control.views.fleet")
    assert fleet.__spec__.name == "golem.control.views.fleet"


def test_a_module_that_never_was_is_still_not_found():
    with pytest.raises(ModuleNotFoundError):
        import_module("golem.control.flotilla")
