from tests.memory.conftest import database  # noqa: F401
