# Part of sitecustomize. A failed import makes no system call, so the trace would not show it.
import sys


class _LastFinder:
    """Finds nothing, but looks for a file named after a module that a script could not import."""

    @staticmethod
    def find_spec(name: str, path: object = None, _target: object = None) -> None:
        frame, imports = sys._getframe().f_back, False
        while frame and "importlib" in frame.f_code.co_filename:
            imports = imports or frame.f_code.co_name == "_find_and_load"
            frame = frame.f_back
        caller = frame.f_code.co_filename if frame else "<frozen"
        if path or not imports or name in sys.stdlib_module_names:
            return
        if not caller.startswith(("<frozen", "/usr/lib/python3")):
            from contextlib import suppress  # Only now, since every start would pay for it.

            with suppress(OSError, ValueError), open(f"/var/cache/python/{name}"):
                pass


sys.meta_path.append(_LastFinder)
del _LastFinder
