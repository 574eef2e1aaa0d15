from tests.support.workshop import shop  # noqa: F401
