"""The typed entry point. It runs the same pipeline as the command line, and prints nothing."""

import os
from collections.abc import Sequence
from pathlib import Path

from delivery.files import check_writable
from delivery.outcome import save_files
from program.settings import Settings, load_settings
from program.studio import Studio
from program.topics import clean_request
from signatures.events import Emit, ignore
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.runs import Record, Request

Place = str | os.PathLike[str]


class Lessonproof:
    """Keeps the models loaded from one lesson to the next."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.studio = Studio(settings or load_settings())

    def run(
        self,
        topic: str,
        sources: Place | Sequence[Place] = (),
        *,
        audience: str = DEFAULT_AUDIENCE,
        must_cover: Sequence[str] = (),
        model: str | None = None,
        web: bool = True,
        quiz: bool = True,
        out: Place | None = None,
        on_event: Emit = ignore,
    ) -> Record:
        """Files are written only if `out` is given.

        Raises InputError for bad input. Any other failure is the record's `status`, and its `lesson` is None.
        """
        from program.pipeline import run_lesson

        request = Request(
            topic=topic,
            sources=[os.fspath(place) for place in ([sources] if isinstance(sources, str | os.PathLike) else sources)],
            audience=audience,
            must_cover=[must_cover] if isinstance(must_cover, str) else list(must_cover),
            model=model,
            web=web,
            quiz=quiz,
            out=os.fspath(out) if out else None,
        )
        request = clean_request(request)
        if request.out:
            check_writable(Path(request.out))
        return self._save(run_lesson(self.studio, request, on_event), on_event)

    def resume(self, run_id: str, on_event: Emit = ignore) -> Record:
        from program.pipeline import resume_lesson

        return self._save(resume_lesson(self.studio, run_id, on_event), on_event)

    def _save(self, record: Record, emit: Emit) -> Record:
        if record.request.out:
            save_files(self.studio, record, None, emit)
        return record
