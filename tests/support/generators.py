"""The generators in FDTLEARN_SHARED, as modules."""

import sys
from importlib import import_module
from unittest.mock import patch


def generator(shared, name):
    with patch.multiple(sys, path=[str(shared), *sys.path], dont_write_bytecode=True):
        return import_module(name)
