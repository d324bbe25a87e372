"""npm packages and VS Code extensions."""

import os
import shlex
import tempfile
import zipfile
from pathlib import Path

from plan import (
    DEPENDENCIES,
    DRIVERS,
    HOME,
    PROJECT,
    Phase,
    Plan,
    folder_name,
    mapping,
    read_json,
    untar,
)

MODULES = PROJECT / "node_modules"
NODE = ["node", str(DRIVERS / "load.js")]
PATH = "/usr/share/nodejs/npm/bin/node-gyp-bin:/usr/local/bin:/usr/bin:/bin"


def hooks_of(folder: Path) -> list[str]:
    """The shell commands that npm would run to install the package there."""
    manifest = read_json(folder / "package.json")
    scripts = mapping(manifest.get("scripts"))
    if (folder / "binding.gyp").exists() and not scripts.keys() & {"preinstall", "install"}:
        scripts["install"] = "node-gyp rebuild"
    commands = []
    for event in ("preinstall", "install", "postinstall"):
        if not scripts.get(event):
            continue
        variables = {
            "PATH": f"{folder}/node_modules/.bin:{MODULES}/.bin:{PATH}",
            "npm_lifecycle_event": event,
            "npm_package_name": manifest.get("name"),
            "npm_package_version": manifest.get("version"),
            "npm_package_json": folder / "package.json",
        }
        words = [f"{name}={value}" for name, value in variables.items()]
        commands.append(
            shlex.join(["env", "-C", str(folder), *words, "sh", "-c", str(scripts[event])])
        )
    return commands


def link_commands(folder: Path) -> dict[str, list[str]]:
    manifest = read_json(folder / "package.json")
    given = manifest.get("bin")
    programs = {folder.name: given} if isinstance(given, str) else mapping(given)
    modules = next(parent for parent in folder.parents if parent.name == "node_modules")
    commands = {}
    for name, file in programs.items():
        program, link = folder / str(file), modules / ".bin" / os.path.basename(name)
        if program.is_file() and not link.is_symlink():
            program.chmod(0o755)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(program)
            commands[name] = [str(link)]
    return commands


def name_missing(plan: Plan, folders: list[Path]) -> None:
    missing: dict[str, object] = {}
    for folder in folders:
        manifest = read_json(folder / "package.json")
        optional = mapping(manifest.get("optionalDependencies"))
        for name, wanted in mapping(manifest.get("dependencies")).items():
            places = (above / "node_modules" / name for above in (folder, *folder.parents))
            if name not in optional and not any(place.exists() for place in places):
                missing[name] = wanted
    for name, wanted in missing.items():
        plan.lack(f"{name}@{wanted}")


def plan_npm(sample: Path) -> Plan:
    untar(sample, unpacked := Path(tempfile.mkdtemp(dir=PROJECT)))
    manifest = read_json(unpacked / "package.json")
    plan = Plan(str(manifest.get("name", "")), str(manifest.get("version", "")))
    own = MODULES / folder_name(plan.name)
    own.parent.mkdir(parents=True, exist_ok=True)
    unpacked.rename(own).chmod(0o755)
    (PROJECT / "package.json").write_text('{"name": "project", "version": "1.0.0"}\n')
    plan.search_for_ci(own)

    folders = []
    for archive in sorted(DEPENDENCIES.rglob("*.tgz")):
        untar(archive, folder := MODULES / archive.relative_to(DEPENDENCIES).with_suffix(""))
        folders.append(folder)
    commands = link_commands(own)
    for folder in folders:
        link_commands(folder)
    # npm runs the hooks of bundled packages too.
    bundled = (file.parent for file in own.glob("node_modules/**/package.json"))
    folders += [
        folder
        for folder in bundled
        if folder not in folders
        and (folder.parent.name == "node_modules" or folder.parent.name.startswith("@"))
    ]
    folders.append(own)
    name_missing(plan, folders)

    if hooks := [hook for folder in folders for hook in hooks_of(folder)]:
        script = "".join(f"{hook} || failed=$?\n" for hook in hooks) + "exit ${failed-0}"
        env = [
            f"INIT_CWD={PROJECT}",
            "npm_config_user_agent=npm/9.2.0 node/v18 linux x64",
            "npm_config_nodedir=/usr",
            "npm_execpath=/usr/share/nodejs/npm/bin/npm-cli.js",
            "npm_node_execpath=/usr/bin/node",
        ]
        plan.phases.append(Phase("install", ["sh", "-c", script], env=env, builds=True))
    imports = manifest.get("main") or manifest.get("exports") or [*own.glob("index.*js")]
    name = str(own.relative_to(MODULES))
    if imports:
        plan.phases.append(Phase("import", [*NODE, "import", name]))
    plan.add_commands(commands, [])
    if imports:
        plan.phases.append(Phase("exports", [*NODE, "call", name], probes=True))
    if not plan.phases and any(own.rglob("*js")):
        plan.leave_out("its JavaScript", "the package names no entry point")
    return plan


def plan_vsix(sample: Path) -> Plan:
    folder = HOME / ".vscode/extensions"
    with zipfile.ZipFile(sample) as archive:
        archive.extractall(folder)
    own = folder / "extension"
    for file in own.rglob("*"):
        file.chmod(0o755)
    manifest = read_json(own / "package.json")
    plan = Plan(str(manifest.get("name", "")), str(manifest.get("version", "")))
    plan.search_for_ci(own)
    for key in ("extensionDependencies", "extensionPack"):
        if isinstance(others := manifest.get(key), list):
            for other in others:
                plan.lack(str(other))
    if entry := manifest.get("main") or manifest.get("browser"):
        editor = ["node", str(DRIVERS / "editor.js"), str(own), str(entry)]
        plan.phases += [
            Phase("activate", editor),
            Phase("commands", [*editor, "commands"], probes=True),
        ]
    return plan
