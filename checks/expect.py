"""How a check says that it has failed."""


class CheckError(Exception):
    """The service did not do what its manual says."""


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise CheckError(otherwise)
