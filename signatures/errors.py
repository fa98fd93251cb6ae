"""The errors that users see. Each message names the cause and says what to do next."""


class LessonproofError(Exception):
    """An expected failure, shown as one message without a traceback."""

    exit_code = 2


class InputError(LessonproofError):
    """Bad usage, a bad setting, or a file that cannot be read or written."""


class StorageError(InputError):
    """Our own data cannot be saved, as on a full disk. The request was not at fault."""


class NoSources(LessonproofError):
    """Nothing usable covers the topic."""

    exit_code = 3


class ModelError(LessonproofError):
    """A model failed or its reply was unusable. It says nothing about the lesson."""

    exit_code = 4


class Cancelled(LessonproofError):
    """The user stopped the run."""

    exit_code = 130
