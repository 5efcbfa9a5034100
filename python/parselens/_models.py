"""Loads each model once."""

from __future__ import annotations

import functools
import os

from . import _native
from ._inputs import Path

DEFAULT_ROLE_MODEL = "compact"
_THREADS = "CANDLE_NUM_THREADS"


@functools.cache
def _settle_threads() -> None:
    """Keep candle from starting threads, which would spin beside the batches and be missing after a fork.

    It can be told only through the environment, and reads that once.
    """
    before = os.environ.get(_THREADS)
    os.environ[_THREADS] = "1"
    try:
        _native.settle_threads()
    finally:
        if before is None:
            os.environ.pop(_THREADS, None)
        else:
            os.environ[_THREADS] = before


@functools.lru_cache(maxsize=4)
def parser(name: str, device: str) -> _native.Parser:
    """A shipped parser, or the one in a folder."""
    _settle_threads()
    return _native.Parser(name, device)


@functools.lru_cache(maxsize=4)
def _role_model(name: str, device: str) -> _native.RoleModel:
    _settle_threads()
    return _native.RoleModel(name, device)


def role_model(name: Path, trust: str, device: str = "auto", any_language: bool = False) -> _native.RoleModel:
    """A shipped role model, or the one in a folder."""
    return _role_model(os.fspath(name), device).with_choices(trust, any_language)


def wanted_roles(
    roles: bool | Path, trust: str, any_language: bool, usual: str = DEFAULT_ROLE_MODEL, device: str = "auto"
) -> _native.RoleModel | None:
    """The model that a `roles` argument asks for. `True` asks for `usual`."""
    if roles is False:
        return None
    return role_model(usual if roles is True else roles, trust, device, any_language)
