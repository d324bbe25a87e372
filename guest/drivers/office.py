"""office.py FILE: opens a document in LibreOffice with macros on, and runs each of its macros."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import uno  # type: ignore[import-not-found]

PIPE = "pipe,name=office;urp;"
ALWAYS_EXECUTE_NO_WARN = 4
FULL_UPDATE = 3
MACRO = re.compile(r"(?im)^\s*(?:(?:public|private)\s+)?(?:sub|function)\s+(\w+)\s*(?:\(\s*\)|$)")


def connect(office: subprocess.Popen[bytes]) -> Any:
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while office.poll() is None:
        try:
            context = resolver.resolve(f"uno:{PIPE}StarOffice.ComponentContext")
            return context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except uno.getClass("com.sun.star.connection.NoConnectException"):
            time.sleep(1)
    sys.exit("LibreOffice did not start")


def option(name: str, value: object) -> Any:
    return uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name=name, Value=value)


def macros_of(document: Any) -> Iterator[str]:
    """Those that take no arguments."""
    libraries = document.BasicLibraries
    for library in libraries.ElementNames:
        libraries.loadLibrary(library)
        modules = libraries.getByName(library)
        for module in modules.ElementNames:
            for name in MACRO.findall(modules.getByName(module).replace("\r", "")):
                yield f"{library}.{module}.{name}"


def run_macros(desktop: Any, file: str) -> None:
    options = (
        option("MacroExecutionMode", ALWAYS_EXECUTE_NO_WARN),
        option("UpdateDocMode", FULL_UPDATE),
        option("ReadOnly", True),
        option("Hidden", True),  # This build has no windows, and Calc aborts if it needs one.
    )
    document = desktop.loadComponentFromURL(uno.systemPathToFileUrl(file), "_blank", 0, options)
    if document is None:
        sys.exit("LibreOffice cannot open the document")
    macros = [*macros_of(document)]
    failures = [] if macros else ["LibreOffice found no macro that it can start"]
    for macro in macros:
        address = f"vnd.sun.star.script:{macro}?language=Basic&location=document"
        try:
            document.ScriptProvider.getScript(address).invoke((), (), ())
            print("ran the macro", macro)
        except uno.getClass("com.sun.star.uno.Exception") as error:
            failures.append(f"the macro {macro} failed: {error.Message}")
    document.close(True)
    if failures:
        sys.exit("\n".join(failures))


def main() -> None:
    command = ["soffice", "--headless", "--norestore", "--nologo", "--nodefault"]
    with subprocess.Popen([*command, f"--accept={PIPE}"]) as office:
        desktop = connect(office)
        try:
            run_macros(desktop, sys.argv[1])
        finally:
            desktop.terminate()


main()
