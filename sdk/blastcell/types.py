"""The JSON of the API and of reports.

Written by scripts/generate from the C++ types. Do not edit.
"""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict


class AuditEntry(TypedDict):
    time: str
    event: NotRequired[Literal["begin", "command", "end", "refused", "overflow"]]
    """Absent from the lines of early releases, which wrote one for each call."""
    call: NotRequired[str]
    """The same in all lines of one call."""
    key: str
    peer: NotRequired[str]
    method: NotRequired[str]
    path: NotRequired[str]
    forwarded_for: NotRequired[str]
    file: NotRequired[str]
    command: NotRequired[str]
    command_bytes: NotRequired[int]
    """The command's whole length, if it was cut."""
    status: NotRequired[int]
    duration_ms: NotRequired[int]
    detail: NotRequired[str]


class CallbackRecord(TypedDict):
    """A callback listener, with the ids of the lookups and connections that reached it."""

    host: str
    port: int
    reached: bool
    lookups: list[int]
    connections: list[int]


class CallerInfo(TypedDict):
    name: str
    role: Literal["read", "submit", "admin"]
    may_fetch: bool
    """It may have the server fetch packages for a job."""


class Cancellation(TypedDict):
    cancelled: int


class CommandEnd(TypedDict):
    exit_code: int
    """As a shell would give it; 124 after a timeout."""
    ending: Literal["exited", "signaled", "timed_out", "not_started"]
    timed_out: bool
    duration_ms: int
    reason: NotRequired[str]
    """Why it did not start."""


class CommandExit(TypedDict):
    exit_code: int
    """As a shell would give it; 124 after a timeout."""
    ending: Literal["exited", "signaled", "timed_out", "not_started"]
    timed_out: bool
    duration_ms: int
    reason: NotRequired[str]
    """Why it did not start."""
    exit: int
    """The same as exit_code."""


class Comparison(TypedDict):
    """How a replay differs from the job that it repeats."""

    of: str
    job_kind: str
    same: bool
    only_before: list[str]
    only_now: list[str]
    notes: list[str]


class Connection(TypedDict):
    """A TCP connection, UDP exchange or ping. `data` is what no service understood."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    protocol: Literal["tcp", "udp", "icmp"]
    address: str
    port: int
    source_port: int
    name: str
    address_made_up: bool
    outcome: Literal["denied", "faked", "allowed"]
    reason: str
    service: str
    tls: bool
    server_name: str
    data_sha256: str | None
    data_size: int
    data_preview: str
    reply_sha256: str | None
    reply_size: int
    reply_preview: str


class ConsoleLink(TypedDict):
    server: str
    path: str
    own_path: str
    """As `path`, but only the caller's own account can use it."""


class Database(TypedDict):
    id: str
    status: Literal["running", "paused", "hibernated", "failed", "deleted"]
    template: str
    label: str
    host: str
    port: int
    database: str
    username: str
    password: str
    connection_url: str
    expires_at: str
    error: str


class DatabaseList(TypedDict):
    items: list[Database]
    count: int


class DetonateBranchInfo(TypedDict):
    name: str
    setup: str
    requested_by: NotRequired[str]
    """The key that asked for it during the run."""


class DetonateDifferences(TypedDict):
    only_here: list[str]
    only_in_main: list[str]


class DetonateDocumentScript(TypedDict):
    name: str
    language: str
    text: str
    needs_windows: bool


class DetonateIoc(TypedDict):
    type: Literal["sha256", "domain", "url", "ipv4", "ipv6", "email"]
    value: str
    context: str
    detect: NotRequired[bool]
    """It is particular to a sample with findings, so worth an alert."""
    member: NotRequired[str]
    """The member of the archive whose run showed it."""


class DetonateMailHeader(TypedDict):
    name: str
    value: str


class DetonateNotRun(TypedDict):
    what: NotRequired[str]
    why: NotRequired[str]
    path: NotRequired[str]
    """Of a member."""
    sha256: NotRequired[str]
    reason: NotRequired[str]
    """A report of 0.1.0 has this in place of `what` and `why`."""


class DetonatePackageInfo(TypedDict):
    name: str
    version: str


class DetonateProcessMemory(TypedDict):
    process: int
    stored: str
    size: int


class DetonateRebootRun(TypedDict):
    ending: Literal["exited", "signaled", "timed_out", "guest_lost", "not_started"]
    duration_ms: int


class DetonateSampleInfo(TypedDict):
    name: str
    size: int
    md5: str
    sha1: str
    sha256: str
    type: Literal[
        "elf",
        "shared-object",
        "kernel-module",
        "app-image",
        "script",
        "desktop",
        "deb",
        "rpm",
        "npm",
        "wheel",
        "sdist",
        "gem",
        "vsix",
        "jar",
        "container-image",
        "zip",
        "7z",
        "tar",
        "compressed",
        "rar",
        "iso",
        "eml",
        "html",
        "pdf",
        "office",
        "text",
        "other",
    ]
    arch: str | None
    language: str | None
    adjustments: list[str]
    """What was changed so that it runs, such as its line ends."""
    path: NotRequired[str]
    """Within its archive."""
    description: NotRequired[str]
    """What it is, if its type is text or other."""


class DetonateStaticFacts(TypedDict):
    tlsh: str
    """Empty for a file that is too short or too uniform."""
    urls: list[str]
    strings: list[str]
    libraries: list[str]
    """Those that an ELF file needs."""
    imports: list[str]
    """The symbols that it takes from them."""
    packer: str
    """UPX, or unknown if its code looks random. Else empty."""
    left_out: int
    """The entries of these lists that are past their limits."""


class DetonateTraceCounts(TypedDict):
    events: int
    lost: int
    cut: int
    skipped_ms: int


class DetonateUnusedRule(TypedDict):
    file: str
    id: str
    reason: str


class EgressDecision(TypedDict):
    """The server's own decision on a connection that asked to leave."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    host: str
    port: int
    address: str
    outcome: Literal["denied", "faked", "allowed"]
    reason: str


class Error(TypedDict):
    error: str
    """One sentence for a person."""
    code: str
    """A word for a program to decide on, such as not_found."""


class ExecResult(TypedDict):
    exit_code: int
    """As a shell would give it; 124 after a timeout."""
    ending: Literal["exited", "signaled", "timed_out", "not_started"]
    timed_out: bool
    duration_ms: int
    reason: NotRequired[str]
    """Why it did not start."""
    stdout: str
    stderr: str
    truncated: bool


class FileChange(TypedDict):
    path: str
    change: Literal["created", "modified", "deleted"]
    sha256: str | None
    type: Literal["file", "folder", "link", "special"]
    source: Literal["disk", "trace"]
    """What is read from the disk does not rest on the guest's word."""
    transient: bool
    """It was made and deleted within the run."""
    process: int | None
    time_ms: NotRequired[int]
    stored: NotRequired[str]
    """The file of the evidence that holds its content."""
    size: NotRequired[int]
    mode: NotRequired[str]
    uid: NotRequired[int]
    mtime: NotRequired[str]
    aspects: NotRequired[list[Literal["content", "mode", "owner", "times", "attributes"]]]
    target: NotRequired[str]
    preview: NotRequired[str]
    """The start of a new text file."""
    diff: NotRequired[str]
    """The lines that a text file lost, after -, and gained, after +."""


class FileEntry(TypedDict):
    name: str
    escaped_name: str
    """The name's exact bytes, with percent escapes."""
    is_dir: bool
    size: int
    mode: str
    """As `ls -l` writes it."""
    permissions: int
    mtime: int
    uid: int
    target: NotRequired[str]
    """Of a link."""


class FileRead(TypedDict):
    """The first time that a file outside /usr was opened for reading."""

    path: str
    process: int | None
    time_ms: int


class FirmwareAwaited(TypedDict):
    what: str
    answers: bool


class FirmwareChange(TypedDict):
    """`a` and `b` describe each side in a few words, and are null if it lacks the item."""

    name: str
    change: Literal["added", "removed", "changed"]
    a: str | None
    b: str | None
    text: NotRequired[str]
    """For a text file: the changed lines, as a unified diff."""


class FirmwareComponent(TypedDict):
    name: str
    version: str
    source: str
    path: str
    layer: NotRequired[int]
    purl: NotRequired[str]
    cpes: NotRequired[list[str]]
    """Its names in the NVD. Without one, it is not checked."""
    files: NotRequired[list[str]]
    """Its programs and libraries."""
    exposure: NotRequired[Literal["not_running", "running", "listening", "wan"]]
    """At the end of the boot. Absent if that is not known."""


class FirmwareCrash(TypedDict):
    process: str
    signal: int
    place: NotRequired[str]
    """The program counter, as an offset in a file if it lay in one."""
    registers: NotRequired[str]


class FirmwareDiff(TypedDict):
    """The changes from `a` to `b`, by name. A part that was not compared is absent."""

    components: NotRequired[list[FirmwareChange]]
    findings: NotRequired[list[FirmwareChange]]
    startup: NotRequired[list[FirmwareChange]]
    cases: NotRequired[list[FirmwareChange]]
    services: NotRequired[list[FirmwareChange]]
    egress: NotRequired[list[FirmwareChange]]
    files: NotRequired[list[FirmwareChange]]


class FirmwareEmulator(TypedDict):
    program: str
    version: str
    machine: NotRequired[str]
    cpu: NotRequired[str]


class FirmwareFaultGroup(TypedDict):
    name: str
    inputs: int
    first_seconds: int
    """How long the fuzzer had run when it first met one."""
    reproduced: bool
    """Whether it did so as a case too, which `cases` then has."""


class FirmwareFeedSummary(TypedDict):
    updated: str
    records: int


class FirmwareFinding(TypedDict):
    id: str
    title: str
    severity: Literal["info", "low", "medium", "high"]
    path: str
    detail: str
    layer: NotRequired[int]
    """Absent for a finding on the running device."""


class FirmwareFuzzing(TypedDict):
    blind: bool
    seconds: int
    executions: int
    blocks: int
    """Blocks of the device's programs that the corpus reaches."""
    corpus: int
    resumed: int
    """Inputs that were taken over from an earlier corpus."""
    words: int
    """In the dictionary."""
    faults: list[FirmwareFaultGroup]


class FirmwareHardening(TypedDict):
    path: str
    layer: int
    nx: bool
    pie: bool
    relro: Literal["none", "partial", "full"]
    canary: bool | None


class FirmwareImage(TypedDict):
    name: str
    size: int
    sha256: str


class FirmwareImageFilesystem(TypedDict):
    """One tree of files in the image."""

    id: int
    """What the option `root` takes."""
    role: Literal["root", "other_root", "writable", "data", "wrapper"]
    filesystem: str
    layer: int
    folder: str
    """Where it lies in its layer, if that has more."""
    regular_files: int
    symlinks: int
    bytes: int
    archive: NotRequired[str]
    """The file that it is exported as."""
    listing: NotRequired[str]


class FirmwareIntervention(TypedDict):
    id: str
    detail: str


class FirmwareLayer(TypedDict):
    """A container, compressed stream or filesystem within the image."""

    id: int
    parent: int | None
    part: str
    """The parent's file or volume that holds it."""
    format: str
    offset: int
    size: int
    detail: str
    damage: str


class FirmwareMicrovm(TypedDict):
    kernel: str
    board: str
    memory_mb: int


class FirmwareProgram(TypedDict):
    """The one program that ran in place of init."""

    argv: list[str]
    exit_code: int | None
    """As a shell gives it; null if it still runs."""
    output: str
    output_cut: bool


class FirmwareRootFilesystem(TypedDict):
    layer: int
    filesystem: str
    arch: str | None
    """Of its init, or else of most of its ELF programs; null if it has none."""
    endian: Literal["big", "little"] | None
    regular_files: int
    symlinks: int
    folders: int
    devices: int
    bytes: int


class FirmwareService(TypedDict):
    """One listening port of the device."""

    protocol: Literal["tcp", "udp"]
    port: int
    process: str
    addresses: list[str]
    lan: Literal["open", "blocked", "not_bound"] | None
    """With the firewall intact; null if not probed."""
    wan: Literal["open", "blocked", "not_bound"] | None
    """With the firewall intact; null if not probed."""
    http_status: int | None
    needs: list[str]
    """The interventions without which it was out of reach."""
    tls: NotRequired[bool]
    """Whether it speaks TLS. Absent if it was not asked."""
    page: NotRequired[str]
    """The file that holds its start page."""


class FirmwareStartupEntry(TypedDict):
    name: str
    source: str
    command: str


class FirmwareSyscallLog(TypedDict):
    count: int
    cut: bool


class FirmwareVulnerability(TypedDict):
    id: str
    component: str
    version: str
    score: float | None
    exposure: NotRequired[Literal["not_running", "running", "listening", "wan"]]
    summary: str


class Flow(TypedDict):
    """A decoy, or a fact about the machine, that was sent to a host."""

    kind: Literal["credential", "variable", "document", "history", "survey"]
    what: str
    """A path, the name of a variable (* for all), or what the fact is."""
    to: str
    service: str
    proof: Literal["content", "chain", "contact"]
    encodings: list[str]
    """What it was wrapped in, from the outside in."""
    process: int | None
    """The one that contacted the host."""
    time_ms: int


class FolderListing(TypedDict):
    path: str
    entries: list[FileEntry]


class Freed(TypedDict):
    snapshots: int
    files: int
    bytes: int
    notes: list[str]
    """What could not be freed, and why."""


class HealthChecks(TypedDict):
    store: Literal["ok", "failing"]
    disk: Literal["ok", "full"]


class HistoryDetail(TypedDict):
    detail: str


class HistoryEntry(TypedDict):
    time: str
    sandbox_id: str
    type: Literal[
        "created",
        "paused",
        "resumed",
        "snapshot",
        "forked",
        "hibernated",
        "woke",
        "failed",
        "deleted",
    ]
    payload: HistoryDetail


class HttpExchange(TypedDict):
    """An HTTP request, and what answered it."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    method: str
    host: str
    path: str
    tls: bool
    port: int
    user_agent: str
    headers: str
    body_sha256: str | None
    body_size: int
    body_preview: str
    status: int
    response_type: str
    response_sha256: str | None
    response_size: int
    response_preview: str
    response_made_up: bool
    scripted: bool


class IrcSession(TypedDict):
    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    nick: str
    user: str
    channels: list[str]
    lines: list[str]


class JobFile(TypedDict):
    name: str
    escaped_name: str
    """The name's exact bytes, with percent escapes."""
    size: int


class KeyInfo(TypedDict):
    name: str
    role: Literal["read", "submit", "admin"]
    created_at: str


class Lifetime(TypedDict):
    ttl_seconds: int
    idle_ttl_seconds: int
    persistent: bool
    idle_seconds: int
    expires_at: str


class Line(TypedDict):
    line: str


class Link(TypedDict):
    name: str
    sandbox_id: str


class Login(TypedDict):
    """A login that the guest offered."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    service: str
    user: str
    password: str


class Lookup(TypedDict):
    """A DNS lookup. Its answers are made up or scripted."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    name: str
    type: str
    resolver: str
    result: Literal["answered", "nxdomain", "refused"]
    answers: list[str]
    scripted: bool


Mail = TypedDict(
    "Mail",
    {
        "id": int,
        "time_ms": int,
        "before_fork": NotRequired[bool],
        "after_reboot": NotRequired[bool],
        "connection": int,
        "source_port": int,
        "from": str,
        "to": list[str],
        "subject": str,
        "message_sha256": str | None,
        "message_size": int,
        "message_preview": str,
    },
)


class NetworkSetup(TypedDict):
    mode: Literal["fake", "none"]
    allow: list[str]
    profile_sha256: str | None


class NewKey(TypedDict):
    name: str
    role: Literal["read", "submit", "admin"]
    key: str
    """The secret, which is shown only this once."""


class OutputChunk(TypedDict):
    chunk: str


class PageTicket(TypedDict):
    ticket: str


class Platform(TypedDict):
    backend: str
    version: str
    hardware_isolation: bool
    isolation: str
    """One sentence on what stands between guest and host."""
    reasons: list[str]
    """Why each better back end was passed over."""


class Port(TypedDict):
    port: int
    label: str
    source: Literal["detected", "user"]
    proxy_url: str
    """Where it is forwarded, if it is."""
    key: NotRequired[str]
    """The name of the key that asked for the forward."""
    uids: NotRequired[list[int]]
    """The accounts that may connect."""
    host_names: NotRequired[list[str]]
    listening: NotRequired[bool]


class Progress(TypedDict):
    kind: NotRequired[Literal["step", "waiting", "process", "network"]]
    text: NotRequired[str]
    """For a person. Indicators in it are defanged."""
    pid: NotRequired[int]
    """Of a process, in the guest."""
    host: NotRequired[str]
    """The name or address that the guest asked for, not defanged."""
    port: NotRequired[int]
    number: NotRequired[int]
    """How far a step that counts has come, out of `total`."""
    total: NotRequired[int]
    line: str
    """A step's text, and `KIND: TEXT` for the other kinds."""


class Promotion(TypedDict):
    winner: str
    tree_id: str
    deleted: list[str]
    failures: list[str]


class Refusal(TypedDict):
    """Something that a process had no permission for."""

    process: int | None
    text: str


class Release(TypedDict):
    service: str
    semver: str
    os: str
    arch: str


class ReviewNote(TypedDict):
    by: str
    """The name of a key."""
    at: str
    id: str
    text: str


class ReviewTag(TypedDict):
    by: str
    """The name of a key."""
    at: str
    name: str


class ReviewVerdict(TypedDict):
    by: str
    """The name of a key."""
    at: str
    verdict: Literal["malicious", "suspicious", "benign"]


class Sandbox(TypedDict):
    id: str
    template: str
    generation: str
    status: Literal["running", "paused", "hibernated", "failed", "deleted"]
    owner: str
    cpu: int
    memory_mb: int
    metadata: dict[str, str]
    network: str
    guest_ip: str
    parent_id: str
    from_snapshot: str
    created_at: str
    expires_at: str
    last_used_at: str
    ttl_seconds: int
    boot_mode: Literal["snapshot", "fork"]
    boot_ms: int
    phases: dict[str, float]
    """The milliseconds that each part of its creation took."""
    used_slot: bool
    rewound: bool
    last_pause_ms: float
    """For how long its latest snapshot or fork stopped it."""
    pids: list[int]
    failure: NotRequired[str]
    fresh_boot: NotRequired[str]
    """Why its disk was booted, in place of a restore."""
    worker: NotRequired[str]


class SandboxNode(TypedDict):
    id: str
    template: str
    generation: str
    status: Literal["running", "paused", "hibernated", "failed", "deleted"]
    owner: str
    cpu: int
    memory_mb: int
    metadata: dict[str, str]
    network: str
    guest_ip: str
    parent_id: str
    from_snapshot: str
    created_at: str
    expires_at: str
    last_used_at: str
    ttl_seconds: int
    boot_mode: Literal["snapshot", "fork"]
    boot_ms: int
    phases: dict[str, float]
    """The milliseconds that each part of its creation took."""
    used_slot: bool
    rewound: bool
    last_pause_ms: float
    """For how long its latest snapshot or fork stopped it."""
    pids: list[int]
    failure: NotRequired[str]
    fresh_boot: NotRequired[str]
    """Why its disk was booted, in place of a restore."""
    worker: NotRequired[str]
    origin: str
    """Its nearest ancestor that still exists. Empty for a root."""
    ancestors: list[str]
    """Its 64 nearest, in that order, and deleted ones too."""
    depth: int
    kind: Literal["sandbox"]


class SecondStage(TypedDict):
    """What an allowed host really sent."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    host: str
    port: int
    path: str
    content_sha256: str | None
    content_size: int
    content_preview: str


class ServerInfo(TypedDict):
    version: str
    pid: int
    private: bool
    url: str
    build: str
    settings: str


class ServerLoad(TypedDict):
    queued: int
    running: int
    memory_bytes: int
    free_memory_bytes: int
    disk_bytes: int
    free_disk_bytes: int


class ServiceMessage(TypedDict):
    """A command or message to one of the other services."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    service: str
    topic: str
    text: str


class Session(TypedDict):
    key: str


class SignatureMatch(TypedDict):
    text: str
    process: int | None
    time_ms: int


class Snapshot(TypedDict):
    id: str
    sandbox_id: str
    parent_id: str
    template: str
    generation: str
    keeper: str
    """What it is kept for: template, sandbox or job. Empty for a user's own."""
    owner: str
    backend: str
    metadata: dict[str, str]
    size_bytes: int
    """What it adds to its parent."""
    created_at: str
    expires_at: NotRequired[str]


class SnapshotNode(TypedDict):
    id: str
    sandbox_id: str
    parent_id: str
    template: str
    generation: str
    keeper: str
    """What it is kept for: template, sandbox or job. Empty for a user's own."""
    owner: str
    backend: str
    metadata: dict[str, str]
    size_bytes: int
    """What it adds to its parent."""
    created_at: str
    expires_at: NotRequired[str]
    origin: str
    """Its nearest ancestor that still exists. Empty for a root."""
    ancestors: list[str]
    """Its 64 nearest, in that order, and deleted ones too."""
    depth: int
    kind: Literal["snapshot"]


class SocketUse(TypedDict):
    process: int | None
    action: Literal["connect", "send", "bind", "listen"]
    protocol: Literal["tcp", "udp", "icmp", "raw", "unix"]
    address: str
    port: int
    count: int
    time_ms: int


class SqlQuery(TypedDict):
    """SQL sent to a linked or allowed PostgreSQL."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    user: str
    database: str
    text: str


class Template(TypedDict):
    name: str
    is_global: bool
    """It is built in."""
    generation: str
    """Empty for a built-in one that is not baked yet."""
    cpu: int
    memory_mb: int
    disk_bytes: int
    size_bytes: int
    rootfs_path: str
    """Always empty."""
    created_at: str
    misfit: str
    """Why the generation cannot run on this host's back end, if so."""
    description: str


class TemplateBuild(TypedDict):
    id: str
    name: str
    status: Literal["queued", "running", "done", "failed"]
    error: str


class TlsFailure(TypedDict):
    """A client that refused the lab's certificate, or left right after the handshake."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    server_name: str
    reason: str
    refused: NotRequired[bool]
    """The client ended the handshake with a TLS alert."""


class TracedProcess(TypedDict):
    """One program that ran. A second program in the same process is its child."""

    id: int
    parent: int | None
    pid: int
    uid: int
    euid: int
    exe: str
    argv: list[str]
    cwd: str
    origin: Literal["sample", "service", "kernel", "boot", "trigger"]
    forked: bool
    """It still runs its parent's program."""
    start_ms: int
    end_ms: int | None
    exit_code: NotRequired[int]
    signal: NotRequired[int]
    argv_cut: NotRequired[bool]
    emulator: NotRequired[str]
    """What really runs a program for another processor."""
    alias: NotRequired[str]
    """What it calls itself, if that is not its program's name."""


class TracedRun(TypedDict):
    ending: Literal["exited", "signaled", "timed_out", "guest_lost", "not_started"]
    exit_code: int | None
    signal: int | None
    stdout: str
    stderr: str
    duration_ms: int


class Transfer(TypedDict):
    """A file sent by FTP or TFTP."""

    id: int
    time_ms: int
    before_fork: NotRequired[bool]
    after_reboot: NotRequired[bool]
    connection: int
    source_port: int
    service: str
    direction: Literal["download", "upload"]
    path: str
    content_sha256: str | None
    content_size: int
    content_preview: str


class TriageCounts(TypedDict):
    attempts: int
    hits: int
    crashes_without_control: int
    """Attempts that crashed, but did not hit."""
    timeouts: int
    lab_errors: int
    """Failures of the lab, which are not among the attempts."""
    interval95: list[float]
    """The exact 95% interval of the hit rate."""


class TriageCrashGroup(TypedDict):
    signature: str
    frames: list[str]
    count: int
    hits: int
    """How many of these attempts also met the oracle."""


class TriageEarlierReport(TypedDict):
    job: str
    label: str
    created_at: str
    same_poc: bool
    same_crashes: list[str]


TriageEdit = TypedDict(
    "TriageEdit",
    {
        "file": str,
        "kind": Literal["replace", "line_ends", "edited"],
        "from": str,
        "to": str,
        "count": int,
    },
)


class TriageEvidenceFile(TypedDict):
    name: str
    path: str
    sha256: str
    size: int


class TriageFailedTrace(TypedDict):
    status: Literal["complete", "incomplete", "failed"]
    problems: list[str]
    version: str


class TriageOracle(TypedDict):
    """A hit is an attempt in which all that is given here holds."""

    file: NotRequired[str]
    """This file exists in the target's guest."""
    output: NotRequired[str]
    """The PoC printed this."""
    command: NotRequired[str]
    """This command succeeds in the target's guest."""
    callback: NotRequired[str]
    """The target contacted this host or port."""
    crash: NotRequired[bool | str]
    """The target crashed: in any way, or with this in the signature."""
    hang: NotRequired[bool]
    """The service's health check fails, or else the PoC never ends."""
    regex: NotRequired[str]
    """The PoC printed something that matches this."""
    not_output: NotRequired[str]
    """The PoC did not print this."""
    stream: NotRequired[Literal["stdout", "stderr"]]
    """The only stream that is searched."""
    exit_status: NotRequired[int]
    """The PoC ended with this status."""
    dns: NotRequired[str]
    """The target looked this name up."""
    http_status: NotRequired[int]
    """The last HTTP answer that the PoC got had this status."""


class TriageOrigin(TypedDict):
    name: str
    """A package URL, a commit's hash, an image and its digest, or a file."""
    date: NotRequired[str]
    """The day of the release or the commit."""
    dependencies: list[str]
    """The packages or images that came with it."""


class TriagePoc(TypedDict):
    name: str
    sha256: str
    """Of the PoC as it was received."""
    edits: list[TriageEdit]
    diff: str | None
    """The file of the evidence that shows the edits."""


class TriageRange(TypedDict):
    """A run of versions that reproduce, with none between them that did not."""

    introduced: str
    fixed: str | None
    """The first later version with no hit."""
    at_or_before: bool
    """No earlier version is known to have no hit."""
    after: str | None
    """The last earlier version with no hit."""
    last_affected: str
    unknown: list[str]
    """Untested or inconclusive versions, from `after` to `fixed`."""
    summary: str


class TriageSeriesCounts(TypedDict):
    forked: NotRequired[TriageCounts]
    restarted: NotRequired[TriageCounts]


class Upload(TypedDict):
    id: str


class UploadedFile(TypedDict):
    bytes: int


class Worker(TypedDict):
    id: str
    host: str
    state: Literal["starting", "ready", "draining", "lost"]
    version: str
    slots: int
    cpus: int
    jobs: list[str]
    sandboxes: int
    free_memory_bytes: int
    cache_bytes: int
    fetched_bytes: int
    started_at: str
    backend: NotRequired[str]
    hardware_isolation: NotRequired[bool]
    has_room: NotRequired[bool]
    seen_at: NotRequired[str]


class WrittenFile(TypedDict):
    path: str
    bytes: int
    sha256: str


class DetonateBranchOptions(TypedDict):
    """Another way for the run to go on from its fork."""

    name: str
    """1 to 32 letters, digits, dashes and underscores."""
    network: NotRequired[str | None]
    """fake or none."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    setup: NotRequired[str | None]
    """A shell command, run as root before the sample goes on."""


class SessionRequest(TypedDict):
    code: str


class DatabaseRequest(TypedDict):
    sandbox_id: NotRequired[str | None]
    host: NotRequired[str | None]
    label: NotRequired[str | None]
    ttl_seconds: NotRequired[float | None]
    """Seconds until it is deleted, whatever it is doing."""
    metadata: NotRequired[dict[str, str] | None]
    size: NotRequired[str | None]
    """Ignored."""
    always_on: NotRequired[bool | None]
    """Ignored."""
    cpu: NotRequired[int | None]
    """Ignored."""
    memory_mb: NotRequired[int | None]
    """Ignored."""


class ExecRequest(TypedDict):
    cmd: NotRequired[str | None]
    """A shell command; or else argv."""
    argv: NotRequired[list[str] | None]
    argv_base64: NotRequired[bool | None]
    """The words of argv are in Base64."""
    env: NotRequired[dict[str, str] | None]
    user: NotRequired[str | None]
    cwd: NotRequired[str | None]
    timeout_seconds: NotRequired[float | None]
    """0: none."""
    stdin: NotRequired[str | None]
    encoding: NotRequired[Literal["utf-8", "base64"] | None]
    """Of stdin and of the output."""


class ForkRequest(TypedDict):
    count: NotRequired[int | None]
    """By default, 1 for a fork and 2 for a tree."""
    metadata: NotRequired[dict[str, str] | None]
    ttl_seconds: NotRequired[float | None]
    """Seconds until it is deleted, whatever it is doing."""
    idle_ttl_seconds: NotRequired[float | None]
    """Seconds without a call until it is deleted; 0: never."""
    mode: NotRequired[Literal["cold", "warm"] | None]
    """Ignored."""


class PromotionRequest(TypedDict):
    cleanup_siblings: NotRequired[bool | None]
    tree_id: NotRequired[str | None]


class JobRequest(TypedDict):
    kind: str
    options: NotRequired[Any]
    """An object. Each kind has its own options."""
    label: NotRequired[str | None]
    metadata: NotRequired[dict[str, str] | None]
    priority: NotRequired[int | None]
    """A higher one runs first."""
    reuse: NotRequired[bool | None]
    """Lets an earlier job that is the same run answer this request."""
    fingerprint: NotRequired[str | None]
    """Asks for reuse, and must be equal for it."""
    require_kvm: NotRequired[bool | None]
    group: NotRequired[str | None]
    group_limit: NotRequired[int | None]
    """Jobs of the group that run at once."""
    upload: NotRequired[str | None]
    """The id of the upload that holds its inputs."""
    inputs_from: NotRequired[str | None]
    """Or else an earlier job, whose inputs it gets."""
    package: NotRequired[str | None]
    """For a detonation: the server fetches this package URL as the sample."""
    fetch: NotRequired[bool | None]
    """For a triage: the server fetches the packages that it names."""


class CancelRequest(TypedDict):
    group: str


class ReviewChange(TypedDict):
    verdict: NotRequired[Literal["malicious", "suspicious", "benign"] | None]
    """Only for a job that has a verdict of the lab's."""
    remove_verdict: NotRequired[bool | None]
    tags: NotRequired[list[str] | None]
    """To add."""
    remove_tags: NotRequired[list[str] | None]
    note: NotRequired[str | None]
    """To add."""
    remove_note: NotRequired[str | None]
    """Its id. Only its author or an admin may."""


class KeyRequest(TypedDict):
    name: str
    role: NotRequired[Literal["read", "submit", "admin"] | None]


class LifetimeRequest(TypedDict):
    ttl_seconds: NotRequired[float | None]
    """Seconds until it is deleted, whatever it is doing."""
    idle_ttl_seconds: NotRequired[float | None]
    """Seconds without a call until it is deleted; 0: never."""
    persistent: NotRequired[bool | None]


class CallbackRequest(TypedDict):
    host: NotRequired[str | None]
    port: NotRequired[int | None]


class LinkInput(TypedDict):
    name: str
    sandbox_id: str


class OwnerRequest(TypedDict):
    owner: str
    """The name of a key."""


class ForwardRequest(TypedDict):
    port: int
    label: NotRequired[str | None]
    accounts: NotRequired[list[str] | None]
    """Names or uids on the server's host that may connect too."""
    host_names: NotRequired[list[str] | None]
    """Further values of Host; * turns the checks of HTTP off."""


class SandboxRequest(TypedDict):
    template: NotRequired[str | None]
    """By default, base."""
    from_snapshot: NotRequired[str | None]
    ttl_seconds: NotRequired[float | None]
    """Seconds until it is deleted, whatever it is doing."""
    idle_ttl_seconds: NotRequired[float | None]
    """Seconds without a call until it is deleted; 0: never."""
    persistent: NotRequired[bool | None]
    """A TTL of 30 days."""
    metadata: NotRequired[dict[str, str] | None]
    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    hostname: NotRequired[str | None]
    require_kvm: NotRequired[bool | None]
    wait_seconds: NotRequired[float | None]
    """How long to wait for free memory and disk."""
    use_slot: NotRequired[bool | None]
    worker: NotRequired[str | None]
    fresh_boot: NotRequired[bool | None]
    """Boot the disk in place of a restore. By default, only if needed."""
    cpu: NotRequired[int | None]
    """It must be the template's."""
    memory_mb: NotRequired[int | None]
    """It must be the template's."""
    volumes: NotRequired[list[Any] | None]


class StopRequest(TypedDict):
    only_if_unused: NotRequired[bool | None]


class SnapshotRequest(TypedDict):
    metadata: NotRequired[dict[str, str] | None]
    ttl_seconds: NotRequired[float | None]
    """Seconds until it is deleted, whatever it is doing."""


class Resize(TypedDict):
    rows: NotRequired[int | None]
    cols: NotRequired[int | None]


class CommandControl(TypedDict):
    stdin: NotRequired[str | None]
    eof: NotRequired[bool | None]
    resize: NotRequired[Resize | None]


class PipesRequest(TypedDict):
    cmd: NotRequired[str | None]
    """A shell command; or else argv."""
    argv: NotRequired[list[str] | None]
    argv_base64: NotRequired[bool | None]
    """The words of argv are in Base64."""
    env: NotRequired[dict[str, str] | None]
    user: NotRequired[str | None]
    cwd: NotRequired[str | None]
    timeout_seconds: NotRequired[float | None]
    """0: none."""
    with_input: NotRequired[bool | None]


class Branch(TypedDict):
    """Another way for the run to go on from its fork."""

    name: str
    """1 to 32 letters, digits, dashes and underscores."""
    network: NotRequired[str | None]
    """fake or none."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    setup: NotRequired[str | None]
    """A shell command, run as root before the sample goes on."""


class DetonateOptions(TypedDict):
    """The options of a detonation job."""

    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    name: NotRequired[str | None]
    """The sample's file name."""
    name_base64: NotRequired[str | None]
    """The same, for a name that need not be UTF-8."""
    args: NotRequired[list[str] | None]
    """The sample's arguments, at most 64 KiB."""
    user: NotRequired[str | None]
    """The account that runs it: user, or root for a package, by default."""
    timeout: NotRequired[float | None]
    """Real seconds until the sample is killed."""
    template: NotRequired[str | None]
    """The guest; by default the built-in one that suits the sample."""
    passwords: NotRequired[list[str] | None]
    """For archives, beside `infected`."""
    memory: NotRequired[bool | None]
    """Keep the guest's RAM and each process's memory."""
    skip_sleeps: NotRequired[bool | None]
    """Skip the time in which the guest only sleeps."""
    reboot: NotRequired[bool | None]
    """Then boot the guest's disk afresh, and watch again."""
    database: NotRequired[bool | None]
    """Link the decoy PostgreSQL."""
    keep: NotRequired[float | None]
    """Seconds for which to keep the guest."""
    seed: NotRequired[int | None]
    """Gives the guest's identity and every other draw; random by default."""
    tier: NotRequired[Literal["fast", "deep", "auto"] | None]
    """A microVM, a whole PC, or the first and then the second if need be."""
    surroundings: NotRequired[Literal["auto", "desktop", "ci"] | None]
    """A desktop, a CI runner, or the first and then the second if a package looks for it."""
    deep_share: NotRequired[float | None]
    """The percentage of samples that get a long run on the deep tier."""
    long_timeout: NotRequired[float | None]
    """The timeout of those; ten times `timeout` by default."""
    fork_at: NotRequired[str | float | None]
    """Where the branches leave the run: start, dns, vm-check, or after so many seconds."""
    branches: NotRequired[list[Branch] | None]


class Names(TypedDict):
    """What to call each of the files in reports and messages."""

    image: NotRequired[str | None]
    a: NotRequired[str | None]
    b: NotRequired[str | None]
    shims: NotRequired[str | None]
    cases: NotRequired[str | None]
    corpus: NotRequired[str | None]


class FirmwareOptions(TypedDict):
    """The options of a firmware job. Its files are `image` (or `a` and `b` for a diff), `shims`, `cases`, `corpus` and `feed`."""

    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    max_size: NotRequired[int | None]
    """MiB that all layers together may expand to."""
    max_files: NotRequired[int | None]
    """How many files an image may hold."""
    max_depth: NotRequired[int | None]
    """How deep its layers may nest."""
    unpack_timeout: NotRequired[int | None]
    """Seconds that unpacking may take."""
    action: NotRequired[Literal["unpack", "run", "test", "diff", "fuzz"] | None]
    names: NotRequired[Names | None]
    """What to call each of the files in reports and messages."""
    timeout: NotRequired[int | None]
    """Seconds that a boot may take, with its repairs."""
    trust_ca: NotRequired[bool | None]
    """Make the device trust the fake internet's certificates."""
    syscalls: NotRequired[bool | None]
    """Record the device's system calls."""
    nested: NotRequired[bool | None]
    """Run the emulator in a microVM even without KVM."""
    program: NotRequired[list[str] | None]
    """A program of the image and its arguments, to run in place of init."""
    boot: NotRequired[bool | None]
    """For a diff: also compare services and egress."""
    jobs: NotRequired[int | None]
    """How many cases run at once; by default one a core, up to 16."""
    root: NotRequired[int | None]
    """The id of the filesystem to take for the root."""
    wait_for: NotRequired[int | None]
    """A TCP port to wait for, and not the web server."""
    snapshot: NotRequired[str | None]
    """For a test or fuzzing: an earlier job's booted device, in place of `image`."""
    seconds: NotRequired[int | None]
    """How long to fuzz; by default 300."""
    blind: NotRequired[bool | None]
    """Fuzz without coverage."""
    rewind: NotRequired[bool | None]
    """False gives each case a new VMM."""


class TemplateOptions(TypedDict):
    file: NotRequired[str | None]
    """The name of the template file among the inputs."""
    built_in: NotRequired[str | None]
    """In place of `file`: a built-in template to refresh."""
    refresh: NotRequired[bool | None]
    """Download its packages again, and run every step."""


class TriageOptions(TypedDict):
    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    file: str
    """The name of the triage file among the inputs."""
    attempts: NotRequired[int | None]
    """For each version, in place of what the file says."""
    bisect: NotRequired[bool | None]
    """Look for the boundaries instead of testing every version."""
    patch: NotRequired[str | None]
    """The name of a unified diff among the inputs, to try as a fix."""


class ReplayOptions(TypedDict):
    of: NotRequired[str | None]
    """The job that it repeats."""
    kind: NotRequired[str | None]
    """That job's kind."""
    options: NotRequired[Any]
    """That job's options, with what its run left to chance filled in."""
    generations: NotRequired[list[str] | None]
    """The generations of the templates that it ran on."""
    facts: NotRequired[list[str] | None]
    """What its report says, to compare the new one with."""


class DetonationKeywords(TypedDict):
    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    name: NotRequired[str | None]
    """The sample's file name."""
    name_base64: NotRequired[str | None]
    """The same, for a name that need not be UTF-8."""
    args: NotRequired[list[str] | None]
    """The sample's arguments, at most 64 KiB."""
    user: NotRequired[str | None]
    """The account that runs it: user, or root for a package, by default."""
    timeout: NotRequired[float | None]
    """Real seconds until the sample is killed."""
    template: NotRequired[str | None]
    """The guest; by default the built-in one that suits the sample."""
    passwords: NotRequired[list[str] | None]
    """For archives, beside `infected`."""
    memory: NotRequired[bool | None]
    """Keep the guest's RAM and each process's memory."""
    skip_sleeps: NotRequired[bool | None]
    """Skip the time in which the guest only sleeps."""
    reboot: NotRequired[bool | None]
    """Then boot the guest's disk afresh, and watch again."""
    database: NotRequired[bool | None]
    """Link the decoy PostgreSQL."""
    keep: NotRequired[float | None]
    """Seconds for which to keep the guest."""
    seed: NotRequired[int | None]
    """Gives the guest's identity and every other draw; random by default."""
    tier: NotRequired[Literal["fast", "deep", "auto"] | None]
    """A microVM, a whole PC, or the first and then the second if need be."""
    surroundings: NotRequired[Literal["auto", "desktop", "ci"] | None]
    """A desktop, a CI runner, or the first and then the second if a package looks for it."""
    deep_share: NotRequired[float | None]
    """The percentage of samples that get a long run on the deep tier."""
    long_timeout: NotRequired[float | None]
    """The timeout of those; ten times `timeout` by default."""
    fork_at: NotRequired[str | float | None]
    """Where the branches leave the run: start, dns, vm-check, or after so many seconds."""
    branches: NotRequired[list[Branch] | None]


class FirmwareKeywords(TypedDict):
    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    max_size: NotRequired[int | None]
    """MiB that all layers together may expand to."""
    max_files: NotRequired[int | None]
    """How many files an image may hold."""
    max_depth: NotRequired[int | None]
    """How deep its layers may nest."""
    unpack_timeout: NotRequired[int | None]
    """Seconds that unpacking may take."""
    names: NotRequired[Names | None]
    """What to call each of the files in reports and messages."""
    timeout: NotRequired[int | None]
    """Seconds that a boot may take, with its repairs."""
    trust_ca: NotRequired[bool | None]
    """Make the device trust the fake internet's certificates."""
    syscalls: NotRequired[bool | None]
    """Record the device's system calls."""
    nested: NotRequired[bool | None]
    """Run the emulator in a microVM even without KVM."""
    program: NotRequired[list[str] | None]
    """A program of the image and its arguments, to run in place of init."""
    boot: NotRequired[bool | None]
    """For a diff: also compare services and egress."""
    jobs: NotRequired[int | None]
    """How many cases run at once; by default one a core, up to 16."""
    root: NotRequired[int | None]
    """The id of the filesystem to take for the root."""
    wait_for: NotRequired[int | None]
    """A TCP port to wait for, and not the web server."""
    snapshot: NotRequired[str | None]
    """For a test or fuzzing: an earlier job's booted device, in place of `image`."""
    seconds: NotRequired[int | None]
    """How long to fuzz; by default 300."""
    blind: NotRequired[bool | None]
    """Fuzz without coverage."""
    rewind: NotRequired[bool | None]
    """False gives each case a new VMM."""


class TemplateKeywords(TypedDict):
    built_in: NotRequired[str | None]
    """In place of `file`: a built-in template to refresh."""
    refresh: NotRequired[bool | None]
    """Download its packages again, and run every step."""


class TriageKeywords(TypedDict):
    network: NotRequired[Literal["fake", "none"] | None]
    allow: NotRequired[list[str] | None]
    """Real hosts that the guest may reach, as HOST:PORT."""
    net_profile: NotRequired[str | None]
    """Scripted answers for the fake internet."""
    clock: NotRequired[str | None]
    """The guest's time: now, baked, or a date."""
    attempts: NotRequired[int | None]
    """For each version, in place of what the file says."""
    bisect: NotRequired[bool | None]
    """Look for the boundaries instead of testing every version."""
    patch: NotRequired[str | None]
    """The name of a unified diff among the inputs, to try as a fix."""


class DetonateDocument(TypedDict):
    """A mail, a web page, a PDF file or an office document."""

    path: str
    type: Literal[
        "elf",
        "shared-object",
        "kernel-module",
        "app-image",
        "script",
        "desktop",
        "deb",
        "rpm",
        "npm",
        "wheel",
        "sdist",
        "gem",
        "vsix",
        "jar",
        "container-image",
        "zip",
        "7z",
        "tar",
        "compressed",
        "rar",
        "iso",
        "eml",
        "html",
        "pdf",
        "office",
        "text",
        "other",
    ]
    headers: list[DetonateMailHeader]
    links: list[str]
    scripts: list[DetonateDocumentScript]
    actions: list[str]
    """What else it does by itself."""
    embedded: list[str]
    """The names of its attachments or embedded files."""
    left_out: int
    """The entries of these lists that are past their limits."""


class DetonateEnvironment(TypedDict):
    blastcell: NotRequired[str]
    template: NotRequired[str]
    generation: NotRequired[str]
    kernel: NotRequired[str]
    arch: NotRequired[str]
    board: NotRequired[str]
    cpus: NotRequired[int]
    memory_mb: NotRequired[int]
    vmm: NotRequired[str]
    vmm_version: NotRequired[str]
    hardware_isolation: NotRequired[bool]
    isolation: NotRequired[str]
    limits: NotRequired[str]
    guest_time: NotRequired[str]
    network: NotRequired[NetworkSetup]
    fresh_boot: NotRequired[str]
    clock_policy: NotRequired[Literal["now", "baked", "date"]]
    clock_start: NotRequired[str]
    tier: NotRequired[Literal["fast", "deep"]]
    user: NotRequired[str]
    timeout_ms: NotRequired[int]
    window_ms: NotRequired[int]
    """The timeout, with what the seed added to it."""
    skip_sleeps: NotRequired[bool]
    seed: NotRequired[int]
    hostname: NotRequired[str]
    mac: NotRequired[str]
    machine_id: NotRequired[str]
    volume_serial: NotRequired[str]
    waited_ms: NotRequired[int]
    """The time that the guest lost to its host."""
    drawn: NotRequired[bool]
    """Whether `deep_share` drew it for a long run."""


class DetonateMemory(TypedDict):
    image: NotRequired[str]
    symbols: NotRequired[str]
    processes: NotRequired[list[DetonateProcessMemory]]


class DetonateSigmaUse(TypedDict):
    loaded: int
    unsupported: list[DetonateUnusedRule]


class Environment(TypedDict):
    blastcell: NotRequired[str]
    template: NotRequired[str]
    generation: NotRequired[str]
    kernel: NotRequired[str]
    arch: NotRequired[str]
    board: NotRequired[str]
    cpus: NotRequired[int]
    memory_mb: NotRequired[int]
    vmm: NotRequired[str]
    vmm_version: NotRequired[str]
    hardware_isolation: NotRequired[bool]
    isolation: NotRequired[str]
    limits: NotRequired[str]
    guest_time: NotRequired[str]
    network: NotRequired[NetworkSetup]
    fresh_boot: NotRequired[str]
    clock_policy: NotRequired[Literal["now", "baked", "date"]]
    clock_start: NotRequired[str]


class FirmwareBoot(TypedDict):
    """How far the device got. If it reached `none`, there is only `seconds` besides."""

    reached: Literal["none", "kernel", "init", "network", "service"]
    seconds: float
    """Until the stage that it reached."""
    http_seconds: NotRequired[float | None]
    """Until its first HTTP answer; null if there was none."""
    settled: NotRequired[bool]
    init: NotRequired[str]
    lan: NotRequired[str]
    interventions: NotRequired[list[FirmwareIntervention]]
    crashes: NotRequired[list[FirmwareCrash]]
    unknown_nvram: NotRequired[list[str]]
    """The NVRAM keys that it asked for, and that had no value."""
    advice: NotRequired[list[str]]
    console: NotRequired[str]
    """The end of console.log."""
    awaited: NotRequired[FirmwareAwaited]
    """The web server, or the port that the job was told to wait for."""
    tries: NotRequired[int]
    """How often it was booted, with other repairs each time."""


class FirmwareCase(TypedDict):
    name: str
    result: Literal["passed", "unmet", "crashed", "hung", "panicked", "error", "skipped"]
    reason: str
    confirmed: bool | None
    """Whether a second fork showed the same fault."""
    status: int | None
    """HTTP's, or a command's."""
    body: str
    body_sha256: str
    crashes: list[FirmwareCrash]
    duration_ms: int
    body_cut: NotRequired[bool]
    """The answer reached the limit, and the rest was not read."""
    request: NotRequired[str]
    request_base64: NotRequired[str]
    """All that was sent, unless the case passed."""
    rewound: NotRequired[bool]
    """Its VMM had served earlier cases, and so ran faster."""


class FirmwareDeviceEnvironment(TypedDict):
    """The stand-in that the image was booted on."""

    blastcell: NotRequired[str]
    template: NotRequired[str]
    generation: NotRequired[str]
    kernel: NotRequired[str]
    arch: NotRequired[str]
    board: NotRequired[str]
    cpus: NotRequired[int]
    memory_mb: NotRequired[int]
    vmm: NotRequired[str]
    vmm_version: NotRequired[str]
    hardware_isolation: NotRequired[bool]
    isolation: NotRequired[str]
    limits: NotRequired[str]
    guest_time: NotRequired[str]
    network: NotRequired[NetworkSetup]
    fresh_boot: NotRequired[str]
    clock_policy: NotRequired[Literal["now", "baked", "date"]]
    clock_start: NotRequired[str]
    microvm: NotRequired[FirmwareMicrovm]
    """The guest that holds the emulator."""
    kernel_sha256: str
    emulator: FirmwareEmulator | None


class FirmwareEnvironment(TypedDict):
    """The guest that unpacked the image, and the device if it was booted."""

    blastcell: NotRequired[str]
    template: NotRequired[str]
    generation: NotRequired[str]
    kernel: NotRequired[str]
    arch: NotRequired[str]
    board: NotRequired[str]
    cpus: NotRequired[int]
    memory_mb: NotRequired[int]
    vmm: NotRequired[str]
    vmm_version: NotRequired[str]
    hardware_isolation: NotRequired[bool]
    isolation: NotRequired[str]
    limits: NotRequired[str]
    guest_time: NotRequired[str]
    network: NotRequired[NetworkSetup]
    fresh_boot: NotRequired[str]
    clock_policy: NotRequired[Literal["now", "baked", "date"]]
    clock_start: NotRequired[str]
    device: NotRequired[FirmwareDeviceEnvironment]
    emulator_runs_in: NotRequired[Literal["jail", "microvm"] | None]
    """Null for an x86 device under KVM."""
    shims_sha256: NotRequired[str]
    """Empty if there was no file of shims."""


class ForkTree(TypedDict):
    parent_id: str
    snapshot_id: str
    """Empty: a fork stores no snapshot."""
    at: str
    tree_id: str
    children: list[Sandbox]


class Forks(TypedDict):
    parent_id: str
    snapshot_id: str
    """Empty: a fork stores no snapshot."""
    at: str
    children: list[str]
    sandbox: Sandbox
    """The first child."""
    sandboxes: list[Sandbox]


class Health(TypedDict):
    status: Literal["ok", "unhealthy"]
    checks: HealthChecks
    error: NotRequired[str]
    code: NotRequired[str]


class History(TypedDict):
    events: list[HistoryEntry]


class NoTraffic(TypedDict):
    """No traffic was recorded, so every list is empty."""

    dns: list[Lookup]
    connections: list[Connection]
    http: list[HttpExchange]
    smtp: list[Mail]
    irc: list[IrcSession]
    tls_failures: list[TlsFailure]


class Review(TypedDict):
    verdict: NotRequired[ReviewVerdict]
    tags: list[ReviewTag]
    notes: NotRequired[list[ReviewNote]]
    """The oldest first. A list of jobs leaves them out."""
    changed_at: str


class Signature(TypedDict):
    id: str
    title: str
    severity: Literal["info", "low", "medium", "high"]
    attack: list[str]
    """ATT&CK techniques, such as T1053.003."""
    tactic: str
    description: str
    source: Literal["blastcell", "sigma", "yara"]
    author: str
    matches: int
    evidence: list[SignatureMatch]
    """The first matches."""
    telltale: NotRequired[bool]
    """Ordinary software has no use for this act."""


class SimilarJob(TypedDict):
    id: str
    kind: str
    label: str
    owner: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    priority: int
    metadata: dict[str, str]
    options: NotRequired[Any]
    created_at: str
    interruptions: int
    """How often its server or worker died while it ran."""
    group: NotRequired[str]
    group_limit: NotRequired[int]
    require_kvm: NotRequired[bool]
    fingerprint: NotRequired[str]
    started_at: NotRequired[str]
    finished_at: NotRequired[str]
    status: NotRequired[Literal["complete", "incomplete", "failed"]]
    verdict: NotRequired[str]
    outcomes: NotRequired[dict[str, int]]
    """For a report without a verdict: its results, counted by word."""
    sha256: NotRequired[str]
    """Of its main input."""
    generations: NotRequired[list[str]]
    """Of the templates that it ran on."""
    finished_early: NotRequired[bool]
    error: NotRequired[str]
    code: NotRequired[str]
    log: NotRequired[list[str]]
    """Its last lines of progress, once it has ended."""
    log_start: NotRequired[int]
    """How many lines came before those in `log`."""
    worker: NotRequired[str]
    helpers: NotRequired[dict[str, int]]
    """In a cluster: how many of its tasks each other worker did."""
    review: NotRequired[Review]
    waiting: NotRequired[str]
    """Why a queued job has not begun."""
    progress: NotRequired[str]
    """The last line of a running job."""
    reused: NotRequired[bool]
    """This earlier job answers the request."""
    distance: int
    """Between the samples' TLSH, from 0 to 100."""


class TemplateReport(TypedDict):
    schema: str
    kind: str
    status: Literal["complete", "incomplete", "failed"]
    problems: list[str]
    created_at: NotRequired[str]
    job: NotRequired[str]
    replay: NotRequired[Comparison]
    environment: Environment
    name: str
    generation: str
    version: str


class Traffic(TypedDict):
    """The network of a report. All text comes from the guest, and is hostile."""

    mode: Literal["fake", "none"]
    allow: list[str]
    profile_sha256: str | None
    dns: list[Lookup]
    connections: list[Connection]
    http: list[HttpExchange]
    smtp: list[Mail]
    irc: list[IrcSession]
    tls_failures: list[TlsFailure]
    credentials: list[Login]
    transfers: list[Transfer]
    messages: list[ServiceMessage]
    queries: list[SqlQuery]
    second_stages: list[SecondStage]
    egress: list[EgressDecision]
    callbacks: list[CallbackRecord]
    links: list[str]
    cut: list[str]
    """Why this record is not complete."""


class TriageAttempt(TypedDict):
    """An attempt whose evidence was kept."""

    series: Literal["forked", "restarted", "control", "absent", "confirming"]
    attempt: int
    """Its number within its series."""
    outcome: Literal["miss", "hit", "crash", "timeout", "not_started"]
    detail: str
    exit_code: int | None
    duration_ms: int
    signature: str | None
    """Of its crash."""
    files: list[TriageEvidenceFile]
    missing: list[str]
    """What could not be kept, and why."""
    matched: NotRequired[str]
    """For a hit, what made the oracle hold."""


class TriageMethod(TypedDict):
    """How the attempts were made. The command and the oracle are the last version's."""

    search: Literal["sweep", "bisect"]
    command: str
    user: str
    peer: str | None
    """The template of the PoC's own VM, if it had one."""
    timeout_seconds: int
    strace: bool
    oracle: TriageOracle
    target: NotRequired[list[str]]
    """The keys of the table [target], as they are written."""
    build: NotRequired[str]
    requires: NotRequired[list[str]]
    """What was installed for the PoC."""
    rerun: NotRequired[str]
    """The command that runs it again, in the evidence's folder."""


class TriageTrace(TypedDict):
    status: Literal["complete", "incomplete", "failed"]
    problems: list[str]
    signatures: list[Signature]
    run: TracedRun
    processes: list[TracedProcess]
    files: list[FileChange]
    sockets: list[SocketUse]
    refusals: list[Refusal]
    reads: NotRequired[list[FileRead]]
    version: str


class TriageVersion(TypedDict):
    version: str
    reported_version: str | None
    """What the guest says that it has installed."""
    version_mismatch: bool
    result: Literal["reproduced", "not_reproduced", "inconclusive"]
    cause: str | None
    """Why the result is inconclusive."""
    summary: str
    attempts: int
    hits: int
    crashes_without_control: int
    """Attempts that crashed, but did not hit."""
    timeouts: int
    lab_errors: int
    """Failures of the lab, which are not among the attempts."""
    interval95: list[float]
    """The exact 95% interval of the hit rate."""
    series: TriageSeriesCounts
    conditions: list[str]
    """What the hit rate holds under."""
    notes: list[str]
    target_absent: Literal["not_tried", "hit", "no_hit"]
    crashes: list[TriageCrashGroup]
    kept_snapshot: str | None
    """The VM of the first hit."""
    kept_until: str | None
    open_shell: str | None
    evidence: list[TriageAttempt]
    network: Traffic | NoTraffic
    """Of the first hit, or else of the first attempt."""
    environment: Environment
    reached: NotRequired[bool]
    """Whether the PoC got to the target."""
    reached_by: NotRequired[str]
    matched: NotRequired[str]
    """What made the oracle hold in the first hit."""
    error: NotRequired[str]
    """What the PoC died of."""
    command: NotRequired[str]
    """The command that hit."""
    origin: NotRequired[TriageOrigin]
    """What the lab downloaded as this version."""


class DetonateDecoyDatabase(TypedDict):
    host: str
    environment: Environment


class DetonateReport(TypedDict):
    """A blastcell detonation report."""

    schema: Literal["blastcell/detonation/1"]
    kind: Literal["detonation"]
    status: Literal["complete", "incomplete", "failed"]
    problems: list[str]
    created_at: str
    job: NotRequired[str]
    replay: NotRequired[Comparison]
    verdict: Literal["malicious", "suspicious", "no_findings", "inconclusive"]
    """It is no_findings only if the status is complete."""
    reasons: list[str]
    suggestions: list[str]
    """How another run might show more."""
    signatures: list[Signature]
    run: TracedRun
    processes: list[TracedProcess]
    files: list[FileChange]
    sockets: list[SocketUse]
    refusals: list[Refusal]
    reads: NotRequired[list[FileRead]]
    environment: DetonateEnvironment
    sample: DetonateSampleInfo
    static: NotRequired[DetonateStaticFacts]
    not_run: NotRequired[list[DetonateNotRun]]
    summary: NotRequired[list[str]]
    """What happened, in a few sentences."""
    flows: NotRequired[list[Flow]]
    notes: list[str]
    iocs: list[DetonateIoc]
    network: Traffic | NoTraffic
    trace: NotRequired[DetonateTraceCounts]
    sigma: NotRequired[DetonateSigmaUse]
    memory: NotRequired[DetonateMemory]
    reboot: NotRequired[DetonateRebootRun]
    database: NotRequired[DetonateDecoyDatabase]
    """The decoy database. Its log is in network.queries and network.credentials."""
    kept_sandbox: NotRequired[str]
    container: NotRequired[DetonateSampleInfo]
    """The archive or mail that the sample came in."""
    members: NotRequired[list[DetonateReport]]
    """A report for each member, if an archive has several to run."""
    documents: NotRequired[list[DetonateDocument]]
    package: NotRequired[DetonatePackageInfo]
    phases: NotRequired[list[DetonateReport]]
    """A report for each phase, if it has several. Each has `phase`."""
    against: NotRequired[DetonateReport]
    """The earlier release. It has `folder` and `differences`."""
    forked_at_ms: NotRequired[int]
    branches: NotRequired[list[DetonateReport]]
    """Each has `branch`, `folder` and `differences`."""
    escalation: NotRequired[str]
    """Why it ran again, under other conditions."""
    first_run: NotRequired[DetonateReport]
    """The run before that. It has `condition`, `folder` and `differences`."""
    folder: NotRequired[str]
    """Of its evidence, below that of the report that holds it."""
    phase: NotRequired[str]
    condition: NotRequired[str]
    """What set a first run apart, such as "without root"."""
    branch: NotRequired[DetonateBranchInfo]
    differences: NotRequired[DetonateDifferences]
    """Between this run and the one whose report holds it."""


class FirmwareReport(TypedDict):
    """A firmware report. A diff has `a`, `b` and `diff`, and any other `image` or `from_snapshot`."""

    schema: Literal["blastcell/firmware/1"]
    kind: Literal["firmware"]
    status: Literal["complete", "incomplete", "failed"]
    problems: list[str]
    created_at: str
    job: NotRequired[str]
    replay: NotRequired[Comparison]
    environment: FirmwareEnvironment
    action: Literal["unpack", "run", "test", "diff", "fuzz"]
    image: NotRequired[FirmwareImage]
    rootfs: NotRequired[FirmwareRootFilesystem | None]
    """Null if the image could not be unpacked."""
    layers: NotRequired[list[FirmwareLayer]]
    findings: NotRequired[list[FirmwareFinding]]
    startup: NotRequired[list[FirmwareStartupEntry]]
    components: NotRequired[list[FirmwareComponent]]
    entropy: NotRequired[list[float]]
    """Bits a byte, at even steps through the image."""
    filesystems: NotRequired[list[FirmwareImageFilesystem]]
    hardening: NotRequired[list[FirmwareHardening]]
    system: NotRequired[str]
    """VxWorks, eCos or ESP32, for an image that is not of Linux."""
    parts: NotRequired[str]
    """The file with all that was decompressed, if there is no root."""
    feed: NotRequired[FirmwareFeedSummary | None]
    """Null if no vulnerability was checked for."""
    vulnerabilities: NotRequired[list[FirmwareVulnerability]]
    """The most exposed first. Absent without a feed."""
    from_snapshot: NotRequired[str]
    boot: NotRequired[FirmwareBoot]
    services: NotRequired[list[FirmwareService]]
    snapshot: NotRequired[str | None]
    """The booted device, for a day; null if it did not boot."""
    program: NotRequired[FirmwareProgram]
    syscalls: NotRequired[FirmwareSyscallLog]
    network: NotRequired[Traffic]
    cases: NotRequired[list[FirmwareCase]]
    cases_ms: NotRequired[int]
    fuzzing: NotRequired[FirmwareFuzzing]
    a: NotRequired[FirmwareReport]
    b: NotRequired[FirmwareReport]
    diff: NotRequired[FirmwareDiff | None]
    """Null unless both images were unpacked."""


class Job(TypedDict):
    id: str
    kind: str
    label: str
    owner: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    priority: int
    metadata: dict[str, str]
    options: NotRequired[Any]
    created_at: str
    interruptions: int
    """How often its server or worker died while it ran."""
    group: NotRequired[str]
    group_limit: NotRequired[int]
    require_kvm: NotRequired[bool]
    fingerprint: NotRequired[str]
    started_at: NotRequired[str]
    finished_at: NotRequired[str]
    status: NotRequired[Literal["complete", "incomplete", "failed"]]
    verdict: NotRequired[str]
    outcomes: NotRequired[dict[str, int]]
    """For a report without a verdict: its results, counted by word."""
    sha256: NotRequired[str]
    """Of its main input."""
    generations: NotRequired[list[str]]
    """Of the templates that it ran on."""
    finished_early: NotRequired[bool]
    error: NotRequired[str]
    code: NotRequired[str]
    log: NotRequired[list[str]]
    """Its last lines of progress, once it has ended."""
    log_start: NotRequired[int]
    """How many lines came before those in `log`."""
    worker: NotRequired[str]
    helpers: NotRequired[dict[str, int]]
    """In a cluster: how many of its tasks each other worker did."""
    review: NotRequired[Review]
    waiting: NotRequired[str]
    """Why a queued job has not begun."""
    progress: NotRequired[str]
    """The last line of a running job."""
    reused: NotRequired[bool]
    """This earlier job answers the request."""


class SandboxTraffic(TypedDict):
    mode: Literal["fake", "none"]
    allow: list[str]
    profile_sha256: str | None
    dns: list[Lookup]
    connections: list[Connection]
    http: list[HttpExchange]
    smtp: list[Mail]
    irc: list[IrcSession]
    tls_failures: list[TlsFailure]
    credentials: list[Login]
    transfers: list[Transfer]
    messages: list[ServiceMessage]
    queries: list[SqlQuery]
    second_stages: list[SecondStage]
    egress: list[EgressDecision]
    callbacks: list[CallbackRecord]
    links: list[str]
    cut: list[str]
    """Why this record is not complete."""
    earlier: NotRequired[list[Traffic]]
    """What it sent before each hibernation, the oldest first."""


class TriagePatch(TypedDict):
    """A fix that was tried on the newest version that reproduces."""

    name: str
    sha256: str
    result: Literal["fixes", "still_reproduces", "breaks_target", "inconclusive"]
    healthy: bool | None
    """Whether the patched target passes its health check, if it has one."""
    summary: str
    patched: NotRequired[TriageVersion]


class TriageReport(TypedDict):
    """The report of a triage."""

    schema: Literal["blastcell/triage/1"]
    kind: Literal["triage"]
    status: Literal["complete", "incomplete", "failed"]
    problems: list[str]
    created_at: str
    job: NotRequired[str]
    replay: NotRequired[Comparison]
    environment: Environment
    id: str
    cve: str | None
    purl: str | None
    poc: TriagePoc
    method: TriageMethod
    ranges: list[TriageRange]
    untested: list[str]
    """The versions that a bisection had no need to test."""
    versions: list[TriageVersion]
    behaviour: TriageTrace | TriageFailedTrace | None
    """What the PoC did in one more attempt, outside the counts."""
    manifest_sha256: str
    order: NotRequired[list[str]]
    """With `untested`: all the versions, oldest first."""
    repository: NotRequired[str]
    commits: NotRequired[dict[str, str]]
    """With `repository`: the full hash of each version."""
    notes: NotRequired[list[str]]
    patch: NotRequired[TriagePatch]
    earlier: NotRequired[list[TriageEarlierReport]]
    """Up to 20 earlier triages with the same PoC or crash."""
