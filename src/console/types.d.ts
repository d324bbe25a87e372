// Written by scripts/generate from the C++ types. Do not edit.

export type AuditEntry = {
  time: string;
  /** Absent from the lines of early releases, which wrote one for each call. */
  event?: "begin" | "command" | "end" | "refused" | "overflow";
  /** The same in all lines of one call. */
  call?: string;
  key: string;
  peer?: string;
  method?: string;
  path?: string;
  forwarded_for?: string;
  file?: string;
  command?: string;
  /** The command's whole length, if it was cut. */
  command_bytes?: number;
  status?: number;
  duration_ms?: number;
  detail?: string;
};

/** A callback listener, with the ids of the lookups and connections that reached it. */
export type CallbackRecord = {
  host: string;
  port: number;
  reached: boolean;
  lookups: Array<number>;
  connections: Array<number>;
};

export type CallbackRequest = {
  host?: string | null;
  port?: number | null;
};

export type CallerInfo = {
  name: string;
  role: "read" | "submit" | "admin";
  /** It may have the server fetch packages for a job. */
  may_fetch: boolean;
};

export type CancelRequest = {
  group: string;
};

export type Cancellation = {
  cancelled: number;
};

export type CommandControl = {
  stdin?: string | null;
  eof?: boolean | null;
  resize?: {
    rows?: number | null;
    cols?: number | null;
  } | null;
};

export type CommandEnd = {
  /** As a shell would give it; 124 after a timeout. */
  exit_code: number;
  ending: "exited" | "signaled" | "timed_out" | "not_started";
  timed_out: boolean;
  duration_ms: number;
  /** Why it did not start. */
  reason?: string;
};

export type CommandExit = {
  /** As a shell would give it; 124 after a timeout. */
  exit_code: number;
  ending: "exited" | "signaled" | "timed_out" | "not_started";
  timed_out: boolean;
  duration_ms: number;
  /** Why it did not start. */
  reason?: string;
  /** The same as exit_code. */
  exit: number;
};

/** How a replay differs from the job that it repeats. */
export type Comparison = {
  of: string;
  job_kind: string;
  same: boolean;
  only_before: Array<string>;
  only_now: Array<string>;
  notes: Array<string>;
};

/** A TCP connection, UDP exchange or ping. `data` is what no service understood. */
export type Connection = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  protocol: "tcp" | "udp" | "icmp";
  address: string;
  port: number;
  source_port: number;
  name: string;
  address_made_up: boolean;
  outcome: "denied" | "faked" | "allowed";
  reason: string;
  service: string;
  tls: boolean;
  server_name: string;
  data_sha256: string | null;
  data_size: number;
  data_preview: string;
  reply_sha256: string | null;
  reply_size: number;
  reply_preview: string;
};

export type ConsoleLink = {
  server: string;
  path: string;
  /** As `path`, but only the caller's own account can use it. */
  own_path: string;
};

export type Database = {
  id: string;
  status: "running" | "paused" | "hibernated" | "failed" | "deleted";
  template: string;
  label: string;
  host: string;
  port: number;
  database: string;
  username: string;
  password: string;
  connection_url: string;
  expires_at: string;
  error: string;
};

export type DatabaseList = {
  items: Array<Database>;
  count: number;
};

export type DatabaseRequest = {
  sandbox_id?: string | null;
  host?: string | null;
  label?: string | null;
  /** Seconds until it is deleted, whatever it is doing. */
  ttl_seconds?: number | null;
  metadata?: Record<string, string> | null;
  /** Ignored. */
  size?: string | null;
  /** Ignored. */
  always_on?: boolean | null;
  /** Ignored. */
  cpu?: number | null;
  /** Ignored. */
  memory_mb?: number | null;
};

export type DetonateBranchInfo = {
  name: string;
  setup: string;
  /** The key that asked for it during the run. */
  requested_by?: string;
};

/** Another way for the run to go on from its fork. */
export type DetonateBranchOptions = {
  /** 1 to 32 letters, digits, dashes and underscores. */
  name: string;
  /** fake or none. */
  network?: string | null;
  /** Scripted answers for the fake internet. */
  net_profile?: string | null;
  /** A shell command, run as root before the sample goes on. */
  setup?: string | null;
};

export type DetonateDecoyDatabase = {
  host: string;
  environment: Environment;
};

export type DetonateDifferences = {
  only_here: Array<string>;
  only_in_main: Array<string>;
};

/** A mail, a web page, a PDF file or an office document. */
export type DetonateDocument = {
  path: string;
  type: "elf" | "shared-object" | "kernel-module" | "app-image" | "script" | "desktop" | "deb" | "rpm" | "npm" | "wheel" | "sdist" | "gem" | "vsix" | "jar" | "container-image" | "zip" | "7z" | "tar" | "compressed" | "rar" | "iso" | "eml" | "html" | "pdf" | "office" | "text" | "other";
  headers: Array<DetonateMailHeader>;
  links: Array<string>;
  scripts: Array<DetonateDocumentScript>;
  /** What else it does by itself. */
  actions: Array<string>;
  /** The names of its attachments or embedded files. */
  embedded: Array<string>;
  /** The entries of these lists that are past their limits. */
  left_out: number;
};

export type DetonateDocumentScript = {
  name: string;
  language: string;
  text: string;
  needs_windows: boolean;
};

export type DetonateEnvironment = {
  blastcell?: string;
  template?: string;
  generation?: string;
  kernel?: string;
  arch?: string;
  board?: string;
  cpus?: number;
  memory_mb?: number;
  vmm?: string;
  vmm_version?: string;
  hardware_isolation?: boolean;
  isolation?: string;
  limits?: string;
  guest_time?: string;
  network?: NetworkSetup;
  fresh_boot?: string;
  clock_policy?: "now" | "baked" | "date";
  clock_start?: string;
  tier?: "fast" | "deep";
  user?: string;
  timeout_ms?: number;
  /** The timeout, with what the seed added to it. */
  window_ms?: number;
  skip_sleeps?: boolean;
  seed?: number;
  hostname?: string;
  mac?: string;
  machine_id?: string;
  volume_serial?: string;
  /** The time that the guest lost to its host. */
  waited_ms?: number;
  /** Whether `deep_share` drew it for a long run. */
  drawn?: boolean;
};

export type DetonateIoc = {
  type: "sha256" | "domain" | "url" | "ipv4" | "ipv6" | "email";
  value: string;
  context: string;
  /** It is particular to a sample with findings, so worth an alert. */
  detect?: boolean;
  /** The member of the archive whose run showed it. */
  member?: string;
};

export type DetonateMailHeader = {
  name: string;
  value: string;
};

export type DetonateMemory = {
  image?: string;
  symbols?: string;
  processes?: Array<DetonateProcessMemory>;
};

export type DetonateNotRun = {
  what?: string;
  why?: string;
  /** Of a member. */
  path?: string;
  sha256?: string;
  /** A report of 0.1.0 has this in place of `what` and `why`. */
  reason?: string;
};

/** The options of a detonation job. */
export type DetonateOptions = {
  network?: "fake" | "none" | null;
  /** Real hosts that the guest may reach, as HOST:PORT. */
  allow?: Array<string> | null;
  /** Scripted answers for the fake internet. */
  net_profile?: string | null;
  /** The guest's time: now, baked, or a date. */
  clock?: string | null;
  /** The sample's file name. */
  name?: string | null;
  /** The same, for a name that need not be UTF-8. */
  name_base64?: string | null;
  /** The sample's arguments, at most 64 KiB. */
  args?: Array<string> | null;
  /** The account that runs it: user, or root for a package, by default. */
  user?: string | null;
  /** Real seconds until the sample is killed. */
  timeout?: number | null;
  /** The guest; by default the built-in one that suits the sample. */
  template?: string | null;
  /** For archives, beside `infected`. */
  passwords?: Array<string> | null;
  /** Keep the guest's RAM and each process's memory. */
  memory?: boolean | null;
  /** Skip the time in which the guest only sleeps. */
  skip_sleeps?: boolean | null;
  /** Then boot the guest's disk afresh, and watch again. */
  reboot?: boolean | null;
  /** Link the decoy PostgreSQL. */
  database?: boolean | null;
  /** Seconds for which to keep the guest. */
  keep?: number | null;
  /** Gives the guest's identity and every other draw; random by default. */
  seed?: number | null;
  /** A microVM, a whole PC, or the first and then the second if need be. */
  tier?: "fast" | "deep" | "auto" | null;
  /** A desktop, a CI runner, or the first and then the second if a package looks for it. */
  surroundings?: "auto" | "desktop" | "ci" | null;
  /** The percentage of samples that get a long run on the deep tier. */
  deep_share?: number | null;
  /** The timeout of those; ten times `timeout` by default. */
  long_timeout?: number | null;
  /** Where the branches leave the run: start, dns, vm-check, or after so many seconds. */
  fork_at?: string | number | null;
  branches?: Array<{
    /** 1 to 32 letters, digits, dashes and underscores. */
    name: string;
    /** fake or none. */
    network?: string | null;
    /** Scripted answers for the fake internet. */
    net_profile?: string | null;
    /** A shell command, run as root before the sample goes on. */
    setup?: string | null;
  }> | null;
};

export type DetonatePackageInfo = {
  name: string;
  version: string;
};

export type DetonateProcessMemory = {
  process: number;
  stored: string;
  size: number;
};

export type DetonateRebootRun = {
  ending: "exited" | "signaled" | "timed_out" | "guest_lost" | "not_started";
  duration_ms: number;
};

/** A blastcell detonation report. */
export type DetonateReport = {
  schema: "blastcell/detonation/1";
  kind: "detonation";
  status: "complete" | "incomplete" | "failed";
  problems: Array<string>;
  created_at: string;
  job?: string;
  replay?: Comparison;
  /** It is no_findings only if the status is complete. */
  verdict: "malicious" | "suspicious" | "no_findings" | "inconclusive";
  reasons: Array<string>;
  /** How another run might show more. */
  suggestions: Array<string>;
  signatures: Array<Signature>;
  run: TracedRun;
  processes: Array<TracedProcess>;
  files: Array<FileChange>;
  sockets: Array<SocketUse>;
  refusals: Array<Refusal>;
  reads?: Array<FileRead>;
  environment: DetonateEnvironment;
  sample: DetonateSampleInfo;
  static?: DetonateStaticFacts;
  not_run?: Array<DetonateNotRun>;
  /** What happened, in a few sentences. */
  summary?: Array<string>;
  flows?: Array<Flow>;
  notes: Array<string>;
  iocs: Array<DetonateIoc>;
  network: Traffic | NoTraffic;
  trace?: DetonateTraceCounts;
  sigma?: DetonateSigmaUse;
  memory?: DetonateMemory;
  reboot?: DetonateRebootRun;
  /** The decoy database. Its log is in network.queries and network.credentials. */
  database?: DetonateDecoyDatabase;
  kept_sandbox?: string;
  /** The archive or mail that the sample came in. */
  container?: DetonateSampleInfo;
  /** A report for each member, if an archive has several to run. */
  members?: Array<DetonateReport>;
  documents?: Array<DetonateDocument>;
  package?: DetonatePackageInfo;
  /** A report for each phase, if it has several. Each has `phase`. */
  phases?: Array<DetonateReport>;
  /** The earlier release. It has `folder` and `differences`. */
  against?: DetonateReport;
  forked_at_ms?: number;
  /** Each has `branch`, `folder` and `differences`. */
  branches?: Array<DetonateReport>;
  /** Why it ran again, under other conditions. */
  escalation?: string;
  /** The run before that. It has `condition`, `folder` and `differences`. */
  first_run?: DetonateReport;
  /** Of its evidence, below that of the report that holds it. */
  folder?: string;
  phase?: string;
  /** What set a first run apart, such as "without root". */
  condition?: string;
  branch?: DetonateBranchInfo;
  /** Between this run and the one whose report holds it. */
  differences?: DetonateDifferences;
};

export type DetonateSampleInfo = {
  name: string;
  size: number;
  md5: string;
  sha1: string;
  sha256: string;
  type: "elf" | "shared-object" | "kernel-module" | "app-image" | "script" | "desktop" | "deb" | "rpm" | "npm" | "wheel" | "sdist" | "gem" | "vsix" | "jar" | "container-image" | "zip" | "7z" | "tar" | "compressed" | "rar" | "iso" | "eml" | "html" | "pdf" | "office" | "text" | "other";
  arch: string | null;
  language: string | null;
  /** What was changed so that it runs, such as its line ends. */
  adjustments: Array<string>;
  /** Within its archive. */
  path?: string;
  /** What it is, if its type is text or other. */
  description?: string;
};

export type DetonateSigmaUse = {
  loaded: number;
  unsupported: Array<DetonateUnusedRule>;
};

export type DetonateStaticFacts = {
  /** Empty for a file that is too short or too uniform. */
  tlsh: string;
  urls: Array<string>;
  strings: Array<string>;
  /** Those that an ELF file needs. */
  libraries: Array<string>;
  /** The symbols that it takes from them. */
  imports: Array<string>;
  /** UPX, or unknown if its code looks random. Else empty. */
  packer: string;
  /** The entries of these lists that are past their limits. */
  left_out: number;
};

export type DetonateTraceCounts = {
  events: number;
  lost: number;
  cut: number;
  skipped_ms: number;
};

export type DetonateUnusedRule = {
  file: string;
  id: string;
  reason: string;
};

/** The server's own decision on a connection that asked to leave. */
export type EgressDecision = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  host: string;
  port: number;
  address: string;
  outcome: "denied" | "faked" | "allowed";
  reason: string;
};

export type Environment = {
  blastcell?: string;
  template?: string;
  generation?: string;
  kernel?: string;
  arch?: string;
  board?: string;
  cpus?: number;
  memory_mb?: number;
  vmm?: string;
  vmm_version?: string;
  hardware_isolation?: boolean;
  isolation?: string;
  limits?: string;
  guest_time?: string;
  network?: NetworkSetup;
  fresh_boot?: string;
  clock_policy?: "now" | "baked" | "date";
  clock_start?: string;
};

export type Error = {
  /** One sentence for a person. */
  error: string;
  /** A word for a program to decide on, such as not_found. */
  code: string;
};

export type ExecRequest = {
  /** A shell command; or else argv. */
  cmd?: string | null;
  argv?: Array<string> | null;
  /** The words of argv are in Base64. */
  argv_base64?: boolean | null;
  env?: Record<string, string> | null;
  user?: string | null;
  cwd?: string | null;
  /** 0: none. */
  timeout_seconds?: number | null;
  stdin?: string | null;
  /** Of stdin and of the output. */
  encoding?: "utf-8" | "base64" | null;
};

export type ExecResult = {
  /** As a shell would give it; 124 after a timeout. */
  exit_code: number;
  ending: "exited" | "signaled" | "timed_out" | "not_started";
  timed_out: boolean;
  duration_ms: number;
  /** Why it did not start. */
  reason?: string;
  stdout: string;
  stderr: string;
  truncated: boolean;
};

export type FileChange = {
  path: string;
  change: "created" | "modified" | "deleted";
  sha256: string | null;
  type: "file" | "folder" | "link" | "special";
  /** What is read from the disk does not rest on the guest's word. */
  source: "disk" | "trace";
  /** It was made and deleted within the run. */
  transient: boolean;
  process: number | null;
  time_ms?: number;
  /** The file of the evidence that holds its content. */
  stored?: string;
  size?: number;
  mode?: string;
  uid?: number;
  mtime?: string;
  aspects?: Array<"content" | "mode" | "owner" | "times" | "attributes">;
  target?: string;
  /** The start of a new text file. */
  preview?: string;
  /** The lines that a text file lost, after -, and gained, after +. */
  diff?: string;
};

export type FileEntry = {
  name: string;
  /** The name's exact bytes, with percent escapes. */
  escaped_name: string;
  is_dir: boolean;
  size: number;
  /** As `ls -l` writes it. */
  mode: string;
  permissions: number;
  mtime: number;
  uid: number;
  /** Of a link. */
  target?: string;
};

/** The first time that a file outside /usr was opened for reading. */
export type FileRead = {
  path: string;
  process: number | null;
  time_ms: number;
};

export type FirmwareAwaited = {
  what: string;
  answers: boolean;
};

/** How far the device got. If it reached `none`, there is only `seconds` besides. */
export type FirmwareBoot = {
  reached: "none" | "kernel" | "init" | "network" | "service";
  /** Until the stage that it reached. */
  seconds: number;
  /** Until its first HTTP answer; null if there was none. */
  http_seconds?: number | null;
  settled?: boolean;
  init?: string;
  lan?: string;
  interventions?: Array<FirmwareIntervention>;
  crashes?: Array<FirmwareCrash>;
  /** The NVRAM keys that it asked for, and that had no value. */
  unknown_nvram?: Array<string>;
  advice?: Array<string>;
  /** The end of console.log. */
  console?: string;
  /** The web server, or the port that the job was told to wait for. */
  awaited?: FirmwareAwaited;
  /** How often it was booted, with other repairs each time. */
  tries?: number;
};

export type FirmwareCase = {
  name: string;
  result: "passed" | "unmet" | "crashed" | "hung" | "panicked" | "error" | "skipped";
  reason: string;
  /** Whether a second fork showed the same fault. */
  confirmed: boolean | null;
  /** HTTP's, or a command's. */
  status: number | null;
  body: string;
  body_sha256: string;
  crashes: Array<FirmwareCrash>;
  duration_ms: number;
  /** The answer reached the limit, and the rest was not read. */
  body_cut?: boolean;
  request?: string;
  /** All that was sent, unless the case passed. */
  request_base64?: string;
  /** Its VMM had served earlier cases, and so ran faster. */
  rewound?: boolean;
};

/** `a` and `b` describe each side in a few words, and are null if it lacks the item. */
export type FirmwareChange = {
  name: string;
  change: "added" | "removed" | "changed";
  a: string | null;
  b: string | null;
  /** For a text file: the changed lines, as a unified diff. */
  text?: string;
};

export type FirmwareComponent = {
  name: string;
  version: string;
  source: string;
  path: string;
  layer?: number;
  purl?: string;
  /** Its names in the NVD. Without one, it is not checked. */
  cpes?: Array<string>;
  /** Its programs and libraries. */
  files?: Array<string>;
  /** At the end of the boot. Absent if that is not known. */
  exposure?: "not_running" | "running" | "listening" | "wan";
};

export type FirmwareCrash = {
  process: string;
  signal: number;
  /** The program counter, as an offset in a file if it lay in one. */
  place?: string;
  registers?: string;
};

/** The stand-in that the image was booted on. */
export type FirmwareDeviceEnvironment = {
  blastcell?: string;
  template?: string;
  generation?: string;
  kernel?: string;
  arch?: string;
  board?: string;
  cpus?: number;
  memory_mb?: number;
  vmm?: string;
  vmm_version?: string;
  hardware_isolation?: boolean;
  isolation?: string;
  limits?: string;
  guest_time?: string;
  network?: NetworkSetup;
  fresh_boot?: string;
  clock_policy?: "now" | "baked" | "date";
  clock_start?: string;
  /** The guest that holds the emulator. */
  microvm?: FirmwareMicrovm;
  kernel_sha256: string;
  emulator: FirmwareEmulator | null;
};

/** The changes from `a` to `b`, by name. A part that was not compared is absent. */
export type FirmwareDiff = {
  components?: Array<FirmwareChange>;
  findings?: Array<FirmwareChange>;
  startup?: Array<FirmwareChange>;
  cases?: Array<FirmwareChange>;
  services?: Array<FirmwareChange>;
  egress?: Array<FirmwareChange>;
  files?: Array<FirmwareChange>;
};

export type FirmwareEmulator = {
  program: string;
  version: string;
  machine?: string;
  cpu?: string;
};

/** The guest that unpacked the image, and the device if it was booted. */
export type FirmwareEnvironment = {
  blastcell?: string;
  template?: string;
  generation?: string;
  kernel?: string;
  arch?: string;
  board?: string;
  cpus?: number;
  memory_mb?: number;
  vmm?: string;
  vmm_version?: string;
  hardware_isolation?: boolean;
  isolation?: string;
  limits?: string;
  guest_time?: string;
  network?: NetworkSetup;
  fresh_boot?: string;
  clock_policy?: "now" | "baked" | "date";
  clock_start?: string;
  device?: FirmwareDeviceEnvironment;
  /** Null for an x86 device under KVM. */
  emulator_runs_in?: "jail" | "microvm" | null;
  /** Empty if there was no file of shims. */
  shims_sha256?: string;
};

export type FirmwareFaultGroup = {
  name: string;
  inputs: number;
  /** How long the fuzzer had run when it first met one. */
  first_seconds: number;
  /** Whether it did so as a case too, which `cases` then has. */
  reproduced: boolean;
};

export type FirmwareFeedSummary = {
  updated: string;
  records: number;
};

export type FirmwareFinding = {
  id: string;
  title: string;
  severity: "info" | "low" | "medium" | "high";
  path: string;
  detail: string;
  /** Absent for a finding on the running device. */
  layer?: number;
};

export type FirmwareFuzzing = {
  blind: boolean;
  seconds: number;
  executions: number;
  /** Blocks of the device's programs that the corpus reaches. */
  blocks: number;
  corpus: number;
  /** Inputs that were taken over from an earlier corpus. */
  resumed: number;
  /** In the dictionary. */
  words: number;
  faults: Array<FirmwareFaultGroup>;
};

export type FirmwareHardening = {
  path: string;
  layer: number;
  nx: boolean;
  pie: boolean;
  relro: "none" | "partial" | "full";
  canary: boolean | null;
};

export type FirmwareImage = {
  name: string;
  size: number;
  sha256: string;
};

/** One tree of files in the image. */
export type FirmwareImageFilesystem = {
  /** What the option `root` takes. */
  id: number;
  role: "root" | "other_root" | "writable" | "data" | "wrapper";
  filesystem: string;
  layer: number;
  /** Where it lies in its layer, if that has more. */
  folder: string;
  regular_files: number;
  symlinks: number;
  bytes: number;
  /** The file that it is exported as. */
  archive?: string;
  listing?: string;
};

export type FirmwareIntervention = {
  id: string;
  detail: string;
};

/** A container, compressed stream or filesystem within the image. */
export type FirmwareLayer = {
  id: number;
  parent: number | null;
  /** The parent's file or volume that holds it. */
  part: string;
  format: string;
  offset: number;
  size: number;
  detail: string;
  damage: string;
};

export type FirmwareMicrovm = {
  kernel: string;
  board: string;
  memory_mb: number;
};

/** The options of a firmware job. Its files are `image` (or `a` and `b` for a diff), `shims`, `cases`, `corpus` and `feed`. */
export type FirmwareOptions = {
  network?: "fake" | "none" | null;
  /** Real hosts that the guest may reach, as HOST:PORT. */
  allow?: Array<string> | null;
  /** Scripted answers for the fake internet. */
  net_profile?: string | null;
  /** The guest's time: now, baked, or a date. */
  clock?: string | null;
  /** MiB that all layers together may expand to. */
  max_size?: number | null;
  /** How many files an image may hold. */
  max_files?: number | null;
  /** How deep its layers may nest. */
  max_depth?: number | null;
  /** Seconds that unpacking may take. */
  unpack_timeout?: number | null;
  action?: "unpack" | "run" | "test" | "diff" | "fuzz" | null;
  /** What to call each of the files in reports and messages. */
  names?: {
    image?: string | null;
    a?: string | null;
    b?: string | null;
    shims?: string | null;
    cases?: string | null;
    corpus?: string | null;
  } | null;
  /** Seconds that a boot may take, with its repairs. */
  timeout?: number | null;
  /** Make the device trust the fake internet's certificates. */
  trust_ca?: boolean | null;
  /** Record the device's system calls. */
  syscalls?: boolean | null;
  /** Run the emulator in a microVM even without KVM. */
  nested?: boolean | null;
  /** A program of the image and its arguments, to run in place of init. */
  program?: Array<string> | null;
  /** For a diff: also compare services and egress. */
  boot?: boolean | null;
  /** How many cases run at once; by default one a core, up to 16. */
  jobs?: number | null;
  /** The id of the filesystem to take for the root. */
  root?: number | null;
  /** A TCP port to wait for, and not the web server. */
  wait_for?: number | null;
  /** For a test or fuzzing: an earlier job's booted device, in place of `image`. */
  snapshot?: string | null;
  /** How long to fuzz; by default 300. */
  seconds?: number | null;
  /** Fuzz without coverage. */
  blind?: boolean | null;
  /** False gives each case a new VMM. */
  rewind?: boolean | null;
};

/** The one program that ran in place of init. */
export type FirmwareProgram = {
  argv: Array<string>;
  /** As a shell gives it; null if it still runs. */
  exit_code: number | null;
  output: string;
  output_cut: boolean;
};

/** A firmware report. A diff has `a`, `b` and `diff`, and any other `image` or `from_snapshot`. */
export type FirmwareReport = {
  schema: "blastcell/firmware/1";
  kind: "firmware";
  status: "complete" | "incomplete" | "failed";
  problems: Array<string>;
  created_at: string;
  job?: string;
  replay?: Comparison;
  environment: FirmwareEnvironment;
  action: "unpack" | "run" | "test" | "diff" | "fuzz";
  image?: FirmwareImage;
  /** Null if the image could not be unpacked. */
  rootfs?: FirmwareRootFilesystem | null;
  layers?: Array<FirmwareLayer>;
  findings?: Array<FirmwareFinding>;
  startup?: Array<FirmwareStartupEntry>;
  components?: Array<FirmwareComponent>;
  /** Bits a byte, at even steps through the image. */
  entropy?: Array<number>;
  filesystems?: Array<FirmwareImageFilesystem>;
  hardening?: Array<FirmwareHardening>;
  /** VxWorks, eCos or ESP32, for an image that is not of Linux. */
  system?: string;
  /** The file with all that was decompressed, if there is no root. */
  parts?: string;
  /** Null if no vulnerability was checked for. */
  feed?: FirmwareFeedSummary | null;
  /** The most exposed first. Absent without a feed. */
  vulnerabilities?: Array<FirmwareVulnerability>;
  from_snapshot?: string;
  boot?: FirmwareBoot;
  services?: Array<FirmwareService>;
  /** The booted device, for a day; null if it did not boot. */
  snapshot?: string | null;
  program?: FirmwareProgram;
  syscalls?: FirmwareSyscallLog;
  network?: Traffic;
  cases?: Array<FirmwareCase>;
  cases_ms?: number;
  fuzzing?: FirmwareFuzzing;
  a?: FirmwareReport;
  b?: FirmwareReport;
  /** Null unless both images were unpacked. */
  diff?: FirmwareDiff | null;
};

export type FirmwareRootFilesystem = {
  layer: number;
  filesystem: string;
  /** Of its init, or else of most of its ELF programs; null if it has none. */
  arch: string | null;
  endian: "big" | "little" | null;
  regular_files: number;
  symlinks: number;
  folders: number;
  devices: number;
  bytes: number;
};

/** One listening port of the device. */
export type FirmwareService = {
  protocol: "tcp" | "udp";
  port: number;
  process: string;
  addresses: Array<string>;
  /** With the firewall intact; null if not probed. */
  lan: "open" | "blocked" | "not_bound" | null;
  /** With the firewall intact; null if not probed. */
  wan: "open" | "blocked" | "not_bound" | null;
  http_status: number | null;
  /** The interventions without which it was out of reach. */
  needs: Array<string>;
  /** Whether it speaks TLS. Absent if it was not asked. */
  tls?: boolean;
  /** The file that holds its start page. */
  page?: string;
};

export type FirmwareStartupEntry = {
  name: string;
  source: string;
  command: string;
};

export type FirmwareSyscallLog = {
  count: number;
  cut: boolean;
};

export type FirmwareVulnerability = {
  id: string;
  component: string;
  version: string;
  score: number | null;
  exposure?: "not_running" | "running" | "listening" | "wan";
  summary: string;
};

/** A decoy, or a fact about the machine, that was sent to a host. */
export type Flow = {
  kind: "credential" | "variable" | "document" | "history" | "survey";
  /** A path, the name of a variable (* for all), or what the fact is. */
  what: string;
  to: string;
  service: string;
  proof: "content" | "chain" | "contact";
  /** What it was wrapped in, from the outside in. */
  encodings: Array<string>;
  /** The one that contacted the host. */
  process: number | null;
  time_ms: number;
};

export type FolderListing = {
  path: string;
  entries: Array<FileEntry>;
};

export type ForkRequest = {
  /** By default, 1 for a fork and 2 for a tree. */
  count?: number | null;
  metadata?: Record<string, string> | null;
  /** Seconds until it is deleted, whatever it is doing. */
  ttl_seconds?: number | null;
  /** Seconds without a call until it is deleted; 0: never. */
  idle_ttl_seconds?: number | null;
  /** Ignored. */
  mode?: "cold" | "warm" | null;
};

export type ForkTree = {
  parent_id: string;
  /** Empty: a fork stores no snapshot. */
  snapshot_id: string;
  at: string;
  tree_id: string;
  children: Array<Sandbox>;
};

export type Forks = {
  parent_id: string;
  /** Empty: a fork stores no snapshot. */
  snapshot_id: string;
  at: string;
  children: Array<string>;
  /** The first child. */
  sandbox: Sandbox;
  sandboxes: Array<Sandbox>;
};

export type ForwardRequest = {
  port: number;
  label?: string | null;
  /** Names or uids on the server's host that may connect too. */
  accounts?: Array<string> | null;
  /** Further values of Host; * turns the checks of HTTP off. */
  host_names?: Array<string> | null;
};

export type Freed = {
  snapshots: number;
  files: number;
  bytes: number;
  /** What could not be freed, and why. */
  notes: Array<string>;
};

export type Health = {
  status: "ok" | "unhealthy";
  checks: HealthChecks;
  error?: string;
  code?: string;
};

export type HealthChecks = {
  store: "ok" | "failing";
  disk: "ok" | "full";
};

export type History = {
  events: Array<HistoryEntry>;
};

export type HistoryDetail = {
  detail: string;
};

export type HistoryEntry = {
  time: string;
  sandbox_id: string;
  type: "created" | "paused" | "resumed" | "snapshot" | "forked" | "hibernated" | "woke" | "failed" | "deleted";
  payload: HistoryDetail;
};

/** An HTTP request, and what answered it. */
export type HttpExchange = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  method: string;
  host: string;
  path: string;
  tls: boolean;
  port: number;
  user_agent: string;
  headers: string;
  body_sha256: string | null;
  body_size: number;
  body_preview: string;
  status: number;
  response_type: string;
  response_sha256: string | null;
  response_size: number;
  response_preview: string;
  response_made_up: boolean;
  scripted: boolean;
};

export type IrcSession = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  nick: string;
  user: string;
  channels: Array<string>;
  lines: Array<string>;
};

export type Job = {
  id: string;
  kind: string;
  label: string;
  owner: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  priority: number;
  metadata: Record<string, string>;
  options?: unknown;
  created_at: string;
  /** How often its server or worker died while it ran. */
  interruptions: number;
  group?: string;
  group_limit?: number;
  require_kvm?: boolean;
  fingerprint?: string;
  started_at?: string;
  finished_at?: string;
  status?: "complete" | "incomplete" | "failed";
  verdict?: string;
  /** For a report without a verdict: its results, counted by word. */
  outcomes?: Record<string, number>;
  /** Of its main input. */
  sha256?: string;
  /** Of the templates that it ran on. */
  generations?: Array<string>;
  finished_early?: boolean;
  error?: string;
  code?: string;
  /** Its last lines of progress, once it has ended. */
  log?: Array<string>;
  /** How many lines came before those in `log`. */
  log_start?: number;
  worker?: string;
  /** In a cluster: how many of its tasks each other worker did. */
  helpers?: Record<string, number>;
  review?: Review;
  /** Why a queued job has not begun. */
  waiting?: string;
  /** The last line of a running job. */
  progress?: string;
  /** This earlier job answers the request. */
  reused?: boolean;
};

export type JobFile = {
  name: string;
  /** The name's exact bytes, with percent escapes. */
  escaped_name: string;
  size: number;
};

export type JobRequest = {
  kind: string;
  /** An object. Each kind has its own options. */
  options?: unknown;
  label?: string | null;
  metadata?: Record<string, string> | null;
  /** A higher one runs first. */
  priority?: number | null;
  /** Lets an earlier job that is the same run answer this request. */
  reuse?: boolean | null;
  /** Asks for reuse, and must be equal for it. */
  fingerprint?: string | null;
  require_kvm?: boolean | null;
  group?: string | null;
  /** Jobs of the group that run at once. */
  group_limit?: number | null;
  /** The id of the upload that holds its inputs. */
  upload?: string | null;
  /** Or else an earlier job, whose inputs it gets. */
  inputs_from?: string | null;
  /** For a detonation: the server fetches this package URL as the sample. */
  package?: string | null;
  /** For a triage: the server fetches the packages that it names. */
  fetch?: boolean | null;
};

export type KeyInfo = {
  name: string;
  role: "read" | "submit" | "admin";
  created_at: string;
};

export type KeyRequest = {
  name: string;
  role?: "read" | "submit" | "admin" | null;
};

export type Lifetime = {
  ttl_seconds: number;
  idle_ttl_seconds: number;
  persistent: boolean;
  idle_seconds: number;
  expires_at: string;
};

export type LifetimeRequest = {
  /** Seconds until it is deleted, whatever it is doing. */
  ttl_seconds?: number | null;
  /** Seconds without a call until it is deleted; 0: never. */
  idle_ttl_seconds?: number | null;
  persistent?: boolean | null;
};

export type Line = {
  line: string;
};

export type Link = {
  name: string;
  sandbox_id: string;
};

export type LinkInput = {
  name: string;
  sandbox_id: string;
};

/** A login that the guest offered. */
export type Login = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  service: string;
  user: string;
  password: string;
};

/** A DNS lookup. Its answers are made up or scripted. */
export type Lookup = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  name: string;
  type: string;
  resolver: string;
  result: "answered" | "nxdomain" | "refused";
  answers: Array<string>;
  scripted: boolean;
};

export type Mail = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  from: string;
  to: Array<string>;
  subject: string;
  message_sha256: string | null;
  message_size: number;
  message_preview: string;
};

export type NetworkSetup = {
  mode: "fake" | "none";
  allow: Array<string>;
  profile_sha256: string | null;
};

export type NewKey = {
  name: string;
  role: "read" | "submit" | "admin";
  /** The secret, which is shown only this once. */
  key: string;
};

/** No traffic was recorded, so every list is empty. */
export type NoTraffic = {
  dns: Array<Lookup>;
  connections: Array<Connection>;
  http: Array<HttpExchange>;
  smtp: Array<Mail>;
  irc: Array<IrcSession>;
  tls_failures: Array<TlsFailure>;
};

export type OutputChunk = {
  chunk: string;
};

export type OwnerRequest = {
  /** The name of a key. */
  owner: string;
};

export type PageTicket = {
  ticket: string;
};

export type PipesRequest = {
  /** A shell command; or else argv. */
  cmd?: string | null;
  argv?: Array<string> | null;
  /** The words of argv are in Base64. */
  argv_base64?: boolean | null;
  env?: Record<string, string> | null;
  user?: string | null;
  cwd?: string | null;
  /** 0: none. */
  timeout_seconds?: number | null;
  with_input?: boolean | null;
};

export type Platform = {
  backend: string;
  version: string;
  hardware_isolation: boolean;
  /** One sentence on what stands between guest and host. */
  isolation: string;
  /** Why each better back end was passed over. */
  reasons: Array<string>;
};

export type Port = {
  port: number;
  label: string;
  source: "detected" | "user";
  /** Where it is forwarded, if it is. */
  proxy_url: string;
  /** The name of the key that asked for the forward. */
  key?: string;
  /** The accounts that may connect. */
  uids?: Array<number>;
  host_names?: Array<string>;
  listening?: boolean;
};

export type Progress = {
  kind?: "step" | "waiting" | "process" | "network";
  /** For a person. Indicators in it are defanged. */
  text?: string;
  /** Of a process, in the guest. */
  pid?: number;
  /** The name or address that the guest asked for, not defanged. */
  host?: string;
  port?: number;
  /** How far a step that counts has come, out of `total`. */
  number?: number;
  total?: number;
  /** A step's text, and `KIND: TEXT` for the other kinds. */
  line: string;
};

export type Promotion = {
  winner: string;
  tree_id: string;
  deleted: Array<string>;
  failures: Array<string>;
};

export type PromotionRequest = {
  cleanup_siblings?: boolean | null;
  tree_id?: string | null;
};

/** Something that a process had no permission for. */
export type Refusal = {
  process: number | null;
  text: string;
};

export type Release = {
  service: string;
  semver: string;
  os: string;
  arch: string;
};

export type ReplayOptions = {
  /** The job that it repeats. */
  of?: string | null;
  /** That job's kind. */
  kind?: string | null;
  /** That job's options, with what its run left to chance filled in. */
  options?: unknown;
  /** The generations of the templates that it ran on. */
  generations?: Array<string> | null;
  /** What its report says, to compare the new one with. */
  facts?: Array<string> | null;
};

export type Review = {
  verdict?: ReviewVerdict;
  tags: Array<ReviewTag>;
  /** The oldest first. A list of jobs leaves them out. */
  notes?: Array<ReviewNote>;
  changed_at: string;
};

export type ReviewChange = {
  /** Only for a job that has a verdict of the lab's. */
  verdict?: "malicious" | "suspicious" | "benign" | null;
  remove_verdict?: boolean | null;
  /** To add. */
  tags?: Array<string> | null;
  remove_tags?: Array<string> | null;
  /** To add. */
  note?: string | null;
  /** Its id. Only its author or an admin may. */
  remove_note?: string | null;
};

export type ReviewNote = {
  /** The name of a key. */
  by: string;
  at: string;
  id: string;
  text: string;
};

export type ReviewTag = {
  /** The name of a key. */
  by: string;
  at: string;
  name: string;
};

export type ReviewVerdict = {
  /** The name of a key. */
  by: string;
  at: string;
  verdict: "malicious" | "suspicious" | "benign";
};

export type Sandbox = {
  id: string;
  template: string;
  generation: string;
  status: "running" | "paused" | "hibernated" | "failed" | "deleted";
  owner: string;
  cpu: number;
  memory_mb: number;
  metadata: Record<string, string>;
  network: string;
  guest_ip: string;
  parent_id: string;
  from_snapshot: string;
  created_at: string;
  expires_at: string;
  last_used_at: string;
  ttl_seconds: number;
  boot_mode: "snapshot" | "fork";
  boot_ms: number;
  /** The milliseconds that each part of its creation took. */
  phases: Record<string, number>;
  used_slot: boolean;
  rewound: boolean;
  /** For how long its latest snapshot or fork stopped it. */
  last_pause_ms: number;
  pids: Array<number>;
  failure?: string;
  /** Why its disk was booted, in place of a restore. */
  fresh_boot?: string;
  worker?: string;
};

export type SandboxNode = {
  id: string;
  template: string;
  generation: string;
  status: "running" | "paused" | "hibernated" | "failed" | "deleted";
  owner: string;
  cpu: number;
  memory_mb: number;
  metadata: Record<string, string>;
  network: string;
  guest_ip: string;
  parent_id: string;
  from_snapshot: string;
  created_at: string;
  expires_at: string;
  last_used_at: string;
  ttl_seconds: number;
  boot_mode: "snapshot" | "fork";
  boot_ms: number;
  /** The milliseconds that each part of its creation took. */
  phases: Record<string, number>;
  used_slot: boolean;
  rewound: boolean;
  /** For how long its latest snapshot or fork stopped it. */
  last_pause_ms: number;
  pids: Array<number>;
  failure?: string;
  /** Why its disk was booted, in place of a restore. */
  fresh_boot?: string;
  worker?: string;
  /** Its nearest ancestor that still exists. Empty for a root. */
  origin: string;
  /** Its 64 nearest, in that order, and deleted ones too. */
  ancestors: Array<string>;
  depth: number;
  kind: "sandbox";
};

export type SandboxRequest = {
  /** By default, base. */
  template?: string | null;
  from_snapshot?: string | null;
  /** Seconds until it is deleted, whatever it is doing. */
  ttl_seconds?: number | null;
  /** Seconds without a call until it is deleted; 0: never. */
  idle_ttl_seconds?: number | null;
  /** A TTL of 30 days. */
  persistent?: boolean | null;
  metadata?: Record<string, string> | null;
  network?: "fake" | "none" | null;
  /** Real hosts that the guest may reach, as HOST:PORT. */
  allow?: Array<string> | null;
  /** Scripted answers for the fake internet. */
  net_profile?: string | null;
  /** The guest's time: now, baked, or a date. */
  clock?: string | null;
  hostname?: string | null;
  require_kvm?: boolean | null;
  /** How long to wait for free memory and disk. */
  wait_seconds?: number | null;
  use_slot?: boolean | null;
  worker?: string | null;
  /** Boot the disk in place of a restore. By default, only if needed. */
  fresh_boot?: boolean | null;
  /** It must be the template's. */
  cpu?: number | null;
  /** It must be the template's. */
  memory_mb?: number | null;
  volumes?: Array<unknown> | null;
};

export type SandboxTraffic = {
  mode: "fake" | "none";
  allow: Array<string>;
  profile_sha256: string | null;
  dns: Array<Lookup>;
  connections: Array<Connection>;
  http: Array<HttpExchange>;
  smtp: Array<Mail>;
  irc: Array<IrcSession>;
  tls_failures: Array<TlsFailure>;
  credentials: Array<Login>;
  transfers: Array<Transfer>;
  messages: Array<ServiceMessage>;
  queries: Array<SqlQuery>;
  second_stages: Array<SecondStage>;
  egress: Array<EgressDecision>;
  callbacks: Array<CallbackRecord>;
  links: Array<string>;
  /** Why this record is not complete. */
  cut: Array<string>;
  /** What it sent before each hibernation, the oldest first. */
  earlier?: Array<Traffic>;
};

/** What an allowed host really sent. */
export type SecondStage = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  host: string;
  port: number;
  path: string;
  content_sha256: string | null;
  content_size: number;
  content_preview: string;
};

export type ServerInfo = {
  version: string;
  pid: number;
  private: boolean;
  url: string;
  build: string;
  settings: string;
};

export type ServerLoad = {
  queued: number;
  running: number;
  memory_bytes: number;
  free_memory_bytes: number;
  disk_bytes: number;
  free_disk_bytes: number;
};

/** A command or message to one of the other services. */
export type ServiceMessage = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  service: string;
  topic: string;
  text: string;
};

export type Session = {
  key: string;
};

export type SessionRequest = {
  code: string;
};

export type Signature = {
  id: string;
  title: string;
  severity: "info" | "low" | "medium" | "high";
  /** ATT&CK techniques, such as T1053.003. */
  attack: Array<string>;
  tactic: string;
  description: string;
  source: "blastcell" | "sigma" | "yara";
  author: string;
  matches: number;
  /** The first matches. */
  evidence: Array<SignatureMatch>;
  /** Ordinary software has no use for this act. */
  telltale?: boolean;
};

export type SignatureMatch = {
  text: string;
  process: number | null;
  time_ms: number;
};

export type SimilarJob = {
  id: string;
  kind: string;
  label: string;
  owner: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  priority: number;
  metadata: Record<string, string>;
  options?: unknown;
  created_at: string;
  /** How often its server or worker died while it ran. */
  interruptions: number;
  group?: string;
  group_limit?: number;
  require_kvm?: boolean;
  fingerprint?: string;
  started_at?: string;
  finished_at?: string;
  status?: "complete" | "incomplete" | "failed";
  verdict?: string;
  /** For a report without a verdict: its results, counted by word. */
  outcomes?: Record<string, number>;
  /** Of its main input. */
  sha256?: string;
  /** Of the templates that it ran on. */
  generations?: Array<string>;
  finished_early?: boolean;
  error?: string;
  code?: string;
  /** Its last lines of progress, once it has ended. */
  log?: Array<string>;
  /** How many lines came before those in `log`. */
  log_start?: number;
  worker?: string;
  /** In a cluster: how many of its tasks each other worker did. */
  helpers?: Record<string, number>;
  review?: Review;
  /** Why a queued job has not begun. */
  waiting?: string;
  /** The last line of a running job. */
  progress?: string;
  /** This earlier job answers the request. */
  reused?: boolean;
  /** Between the samples' TLSH, from 0 to 100. */
  distance: number;
};

export type Snapshot = {
  id: string;
  sandbox_id: string;
  parent_id: string;
  template: string;
  generation: string;
  /** What it is kept for: template, sandbox or job. Empty for a user's own. */
  keeper: string;
  owner: string;
  backend: string;
  metadata: Record<string, string>;
  /** What it adds to its parent. */
  size_bytes: number;
  created_at: string;
  expires_at?: string;
};

export type SnapshotNode = {
  id: string;
  sandbox_id: string;
  parent_id: string;
  template: string;
  generation: string;
  /** What it is kept for: template, sandbox or job. Empty for a user's own. */
  keeper: string;
  owner: string;
  backend: string;
  metadata: Record<string, string>;
  /** What it adds to its parent. */
  size_bytes: number;
  created_at: string;
  expires_at?: string;
  /** Its nearest ancestor that still exists. Empty for a root. */
  origin: string;
  /** Its 64 nearest, in that order, and deleted ones too. */
  ancestors: Array<string>;
  depth: number;
  kind: "snapshot";
};

export type SnapshotRequest = {
  metadata?: Record<string, string> | null;
  /** Seconds until it is deleted, whatever it is doing. */
  ttl_seconds?: number | null;
};

export type SocketUse = {
  process: number | null;
  action: "connect" | "send" | "bind" | "listen";
  protocol: "tcp" | "udp" | "icmp" | "raw" | "unix";
  address: string;
  port: number;
  count: number;
  time_ms: number;
};

/** SQL sent to a linked or allowed PostgreSQL. */
export type SqlQuery = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  user: string;
  database: string;
  text: string;
};

export type StopRequest = {
  only_if_unused?: boolean | null;
};

export type Template = {
  name: string;
  /** It is built in. */
  is_global: boolean;
  /** Empty for a built-in one that is not baked yet. */
  generation: string;
  cpu: number;
  memory_mb: number;
  disk_bytes: number;
  size_bytes: number;
  /** Always empty. */
  rootfs_path: string;
  created_at: string;
  /** Why the generation cannot run on this host's back end, if so. */
  misfit: string;
  description: string;
};

export type TemplateBuild = {
  id: string;
  name: string;
  status: "queued" | "running" | "done" | "failed";
  error: string;
};

export type TemplateOptions = {
  /** The name of the template file among the inputs. */
  file?: string | null;
  /** In place of `file`: a built-in template to refresh. */
  built_in?: string | null;
  /** Download its packages again, and run every step. */
  refresh?: boolean | null;
};

export type TemplateReport = {
  schema: string;
  kind: string;
  status: "complete" | "incomplete" | "failed";
  problems: Array<string>;
  created_at?: string;
  job?: string;
  replay?: Comparison;
  environment: Environment;
  name: string;
  generation: string;
  version: string;
};

/** A client that refused the lab's certificate, or left right after the handshake. */
export type TlsFailure = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  server_name: string;
  reason: string;
  /** The client ended the handshake with a TLS alert. */
  refused?: boolean;
};

/** One program that ran. A second program in the same process is its child. */
export type TracedProcess = {
  id: number;
  parent: number | null;
  pid: number;
  uid: number;
  euid: number;
  exe: string;
  argv: Array<string>;
  cwd: string;
  origin: "sample" | "service" | "kernel" | "boot" | "trigger";
  /** It still runs its parent's program. */
  forked: boolean;
  start_ms: number;
  end_ms: number | null;
  exit_code?: number;
  signal?: number;
  argv_cut?: boolean;
  /** What really runs a program for another processor. */
  emulator?: string;
  /** What it calls itself, if that is not its program's name. */
  alias?: string;
};

export type TracedRun = {
  ending: "exited" | "signaled" | "timed_out" | "guest_lost" | "not_started";
  exit_code: number | null;
  signal: number | null;
  stdout: string;
  stderr: string;
  duration_ms: number;
};

/** The network of a report. All text comes from the guest, and is hostile. */
export type Traffic = {
  mode: "fake" | "none";
  allow: Array<string>;
  profile_sha256: string | null;
  dns: Array<Lookup>;
  connections: Array<Connection>;
  http: Array<HttpExchange>;
  smtp: Array<Mail>;
  irc: Array<IrcSession>;
  tls_failures: Array<TlsFailure>;
  credentials: Array<Login>;
  transfers: Array<Transfer>;
  messages: Array<ServiceMessage>;
  queries: Array<SqlQuery>;
  second_stages: Array<SecondStage>;
  egress: Array<EgressDecision>;
  callbacks: Array<CallbackRecord>;
  links: Array<string>;
  /** Why this record is not complete. */
  cut: Array<string>;
};

/** A file sent by FTP or TFTP. */
export type Transfer = {
  id: number;
  time_ms: number;
  before_fork?: boolean;
  after_reboot?: boolean;
  connection: number;
  source_port: number;
  service: string;
  direction: "download" | "upload";
  path: string;
  content_sha256: string | null;
  content_size: number;
  content_preview: string;
};

/** An attempt whose evidence was kept. */
export type TriageAttempt = {
  series: "forked" | "restarted" | "control" | "absent" | "confirming";
  /** Its number within its series. */
  attempt: number;
  outcome: "miss" | "hit" | "crash" | "timeout" | "not_started";
  detail: string;
  exit_code: number | null;
  duration_ms: number;
  /** Of its crash. */
  signature: string | null;
  files: Array<TriageEvidenceFile>;
  /** What could not be kept, and why. */
  missing: Array<string>;
  /** For a hit, what made the oracle hold. */
  matched?: string;
};

export type TriageCounts = {
  attempts: number;
  hits: number;
  /** Attempts that crashed, but did not hit. */
  crashes_without_control: number;
  timeouts: number;
  /** Failures of the lab, which are not among the attempts. */
  lab_errors: number;
  /** The exact 95% interval of the hit rate. */
  interval95: Array<number>;
};

export type TriageCrashGroup = {
  signature: string;
  frames: Array<string>;
  count: number;
  /** How many of these attempts also met the oracle. */
  hits: number;
};

export type TriageEarlierReport = {
  job: string;
  label: string;
  created_at: string;
  same_poc: boolean;
  same_crashes: Array<string>;
};

/** A change that was made to the PoC before it ran. */
export type TriageEdit = {
  file: string;
  kind: "replace" | "line_ends" | "edited";
  from: string;
  to: string;
  count: number;
};

export type TriageEvidenceFile = {
  name: string;
  path: string;
  sha256: string;
  size: number;
};

export type TriageFailedTrace = {
  status: "complete" | "incomplete" | "failed";
  problems: Array<string>;
  version: string;
};

/** How the attempts were made. The command and the oracle are the last version's. */
export type TriageMethod = {
  search: "sweep" | "bisect";
  command: string;
  user: string;
  /** The template of the PoC's own VM, if it had one. */
  peer: string | null;
  timeout_seconds: number;
  strace: boolean;
  oracle: TriageOracle;
  /** The keys of the table [target], as they are written. */
  target?: Array<string>;
  build?: string;
  /** What was installed for the PoC. */
  requires?: Array<string>;
  /** The command that runs it again, in the evidence's folder. */
  rerun?: string;
};

export type TriageOptions = {
  network?: "fake" | "none" | null;
  /** Real hosts that the guest may reach, as HOST:PORT. */
  allow?: Array<string> | null;
  /** Scripted answers for the fake internet. */
  net_profile?: string | null;
  /** The guest's time: now, baked, or a date. */
  clock?: string | null;
  /** The name of the triage file among the inputs. */
  file: string;
  /** For each version, in place of what the file says. */
  attempts?: number | null;
  /** Look for the boundaries instead of testing every version. */
  bisect?: boolean | null;
  /** The name of a unified diff among the inputs, to try as a fix. */
  patch?: string | null;
};

/** A hit is an attempt in which all that is given here holds. */
export type TriageOracle = {
  /** This file exists in the target's guest. */
  file?: string;
  /** The PoC printed this. */
  output?: string;
  /** This command succeeds in the target's guest. */
  command?: string;
  /** The target contacted this host or port. */
  callback?: string;
  /** The target crashed: in any way, or with this in the signature. */
  crash?: boolean | string;
  /** The service's health check fails, or else the PoC never ends. */
  hang?: boolean;
  /** The PoC printed something that matches this. */
  regex?: string;
  /** The PoC did not print this. */
  not_output?: string;
  /** The only stream that is searched. */
  stream?: "stdout" | "stderr";
  /** The PoC ended with this status. */
  exit_status?: number;
  /** The target looked this name up. */
  dns?: string;
  /** The last HTTP answer that the PoC got had this status. */
  http_status?: number;
};

export type TriageOrigin = {
  /** A package URL, a commit's hash, an image and its digest, or a file. */
  name: string;
  /** The day of the release or the commit. */
  date?: string;
  /** The packages or images that came with it. */
  dependencies: Array<string>;
};

/** A fix that was tried on the newest version that reproduces. */
export type TriagePatch = {
  name: string;
  sha256: string;
  result: "fixes" | "still_reproduces" | "breaks_target" | "inconclusive";
  /** Whether the patched target passes its health check, if it has one. */
  healthy: boolean | null;
  summary: string;
  patched?: TriageVersion;
};

export type TriagePoc = {
  name: string;
  /** Of the PoC as it was received. */
  sha256: string;
  edits: Array<TriageEdit>;
  /** The file of the evidence that shows the edits. */
  diff: string | null;
};

/** A run of versions that reproduce, with none between them that did not. */
export type TriageRange = {
  introduced: string;
  /** The first later version with no hit. */
  fixed: string | null;
  /** No earlier version is known to have no hit. */
  at_or_before: boolean;
  /** The last earlier version with no hit. */
  after: string | null;
  last_affected: string;
  /** Untested or inconclusive versions, from `after` to `fixed`. */
  unknown: Array<string>;
  summary: string;
};

/** The report of a triage. */
export type TriageReport = {
  schema: "blastcell/triage/1";
  kind: "triage";
  status: "complete" | "incomplete" | "failed";
  problems: Array<string>;
  created_at: string;
  job?: string;
  replay?: Comparison;
  environment: Environment;
  id: string;
  cve: string | null;
  purl: string | null;
  poc: TriagePoc;
  method: TriageMethod;
  ranges: Array<TriageRange>;
  /** The versions that a bisection had no need to test. */
  untested: Array<string>;
  versions: Array<TriageVersion>;
  /** What the PoC did in one more attempt, outside the counts. */
  behaviour: TriageTrace | TriageFailedTrace | null;
  manifest_sha256: string;
  /** With `untested`: all the versions, oldest first. */
  order?: Array<string>;
  repository?: string;
  /** With `repository`: the full hash of each version. */
  commits?: Record<string, string>;
  notes?: Array<string>;
  patch?: TriagePatch;
  /** Up to 20 earlier triages with the same PoC or crash. */
  earlier?: Array<TriageEarlierReport>;
};

export type TriageSeriesCounts = {
  forked?: TriageCounts;
  restarted?: TriageCounts;
};

export type TriageTrace = {
  status: "complete" | "incomplete" | "failed";
  problems: Array<string>;
  signatures: Array<Signature>;
  run: TracedRun;
  processes: Array<TracedProcess>;
  files: Array<FileChange>;
  sockets: Array<SocketUse>;
  refusals: Array<Refusal>;
  reads?: Array<FileRead>;
  version: string;
};

export type TriageVersion = {
  version: string;
  /** What the guest says that it has installed. */
  reported_version: string | null;
  version_mismatch: boolean;
  result: "reproduced" | "not_reproduced" | "inconclusive";
  /** Why the result is inconclusive. */
  cause: string | null;
  summary: string;
  attempts: number;
  hits: number;
  /** Attempts that crashed, but did not hit. */
  crashes_without_control: number;
  timeouts: number;
  /** Failures of the lab, which are not among the attempts. */
  lab_errors: number;
  /** The exact 95% interval of the hit rate. */
  interval95: Array<number>;
  series: TriageSeriesCounts;
  /** What the hit rate holds under. */
  conditions: Array<string>;
  notes: Array<string>;
  target_absent: "not_tried" | "hit" | "no_hit";
  crashes: Array<TriageCrashGroup>;
  /** The VM of the first hit. */
  kept_snapshot: string | null;
  kept_until: string | null;
  open_shell: string | null;
  evidence: Array<TriageAttempt>;
  /** Of the first hit, or else of the first attempt. */
  network: Traffic | NoTraffic;
  environment: Environment;
  /** Whether the PoC got to the target. */
  reached?: boolean;
  reached_by?: string;
  /** What made the oracle hold in the first hit. */
  matched?: string;
  /** What the PoC died of. */
  error?: string;
  /** The command that hit. */
  command?: string;
  /** What the lab downloaded as this version. */
  origin?: TriageOrigin;
};

export type Upload = {
  id: string;
};

export type UploadedFile = {
  bytes: number;
};

export type Worker = {
  id: string;
  host: string;
  state: "starting" | "ready" | "draining" | "lost";
  version: string;
  slots: number;
  cpus: number;
  jobs: Array<string>;
  sandboxes: number;
  free_memory_bytes: number;
  cache_bytes: number;
  fetched_bytes: number;
  started_at: string;
  backend?: string;
  hardware_isolation?: boolean;
  has_room?: boolean;
  seen_at?: string;
};

export type WrittenFile = {
  path: string;
  bytes: number;
  sha256: string;
};

export interface Routes {
  "POST /v1/jobs/{id}/branch": {
    parameters: {
      id: string;
    };
    body: DetonateBranchOptions;
    reply: null;
  };
  "GET /": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "GET /console/main.js": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "GET /console/style.css": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "GET /console/xterm.js": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "GET /console/xterm.css": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "POST /v1/console/links": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
    events: {
      link: ConsoleLink;
    };
  };
  "POST /console/session": {
    parameters: Record<string, never>;
    body: SessionRequest;
    reply: Session;
  };
  "DELETE /console/session": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "POST /v1/databases": {
    parameters: Record<string, never>;
    body: DatabaseRequest;
    reply: Database;
  };
  "GET /v1/databases": {
    parameters: Record<string, never>;
    body: never;
    reply: DatabaseList;
  };
  "GET /v1/databases/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Database;
  };
  "DELETE /v1/databases/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/databases/{id}/connection": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Database;
  };
  "GET /v1/jobs/{id}/report": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /v1/jobs/{id}/files": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Array<JobFile>;
  };
  "GET /v1/jobs/{id}/file": {
    parameters: {
      id: string;
      name: string;
      /** Of the first byte to send. */
      offset?: number;
      /** At most so many bytes. */
      length?: number;
    };
    body: never;
    reply: null;
  };
  "POST /v1/sandboxes/{id}/exec": {
    parameters: {
      id: string;
    };
    body: ExecRequest;
    reply: ExecResult;
  };
  "POST /v1/sandboxes/{id}/exec/stream": {
    parameters: {
      id: string;
    };
    body: ExecRequest;
    reply: null;
    events: {
      stdout: OutputChunk;
      stderr: OutputChunk;
      exit: CommandEnd;
    };
  };
  "GET /v1/sandboxes/{id}/fs": {
    parameters: {
      id: string;
      path: string;
    };
    body: never;
    reply: null;
  };
  "PUT /v1/sandboxes/{id}/fs": {
    parameters: {
      id: string;
      path: string;
      /** In octal. */
      mode?: string;
      owner?: string;
    };
    body: Blob;
    reply: WrittenFile;
  };
  "DELETE /v1/sandboxes/{id}/fs": {
    parameters: {
      id: string;
      path: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/sandboxes/{id}/fs/stat": {
    parameters: {
      id: string;
      path: string;
    };
    body: never;
    reply: FileEntry;
  };
  "GET /v1/sandboxes/{id}/fs/dir": {
    parameters: {
      id: string;
      path: string;
    };
    body: never;
    reply: FolderListing;
  };
  "POST /v1/sandboxes/{id}/fork": {
    parameters: {
      id: string;
    };
    body: ForkRequest;
    reply: Forks;
  };
  "POST /v1/sandboxes/{id}/fork-tree": {
    parameters: {
      id: string;
    };
    body: ForkRequest;
    reply: ForkTree;
  };
  "POST /v1/sandboxes/{id}/promote": {
    parameters: {
      id: string;
    };
    body: PromotionRequest;
    reply: Promotion;
  };
  "GET /v1/tree": {
    parameters: Record<string, never>;
    body: never;
    reply: Array<SandboxNode | SnapshotNode>;
  };
  "POST /v1/jobs": {
    parameters: Record<string, never>;
    body: JobRequest;
    reply: Job;
  };
  "GET /v1/jobs": {
    parameters: {
      kind?: string;
      state?: string;
      verdict?: string;
      /** A time, or a date, which stands for its whole day in UTC. */
      since?: string;
      /** Likewise. */
      until?: string;
      /** KEY=VALUE or KEY. */
      meta?: Array<string>;
      q?: string;
      offset?: number;
      limit?: number;
    };
    body: never;
    reply: Array<Job>;
  };
  "POST /v1/jobs/cancel": {
    parameters: Record<string, never>;
    body: CancelRequest;
    reply: Cancellation;
  };
  "GET /v1/jobs/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Job;
  };
  "DELETE /v1/jobs/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/jobs/{id}/events": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
    events: {
      progress: Progress;
      end: Job;
    };
  };
  "POST /v1/jobs/{id}/finish": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "POST /v1/jobs/{id}/cancel": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/jobs/{id}/similar": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Array<SimilarJob>;
  };
  "POST /v1/jobs/{id}/review": {
    parameters: {
      id: string;
    };
    body: ReviewChange;
    reply: Review;
  };
  "POST /v1/keys": {
    parameters: Record<string, never>;
    body: KeyRequest;
    reply: NewKey;
  };
  "GET /v1/keys": {
    parameters: Record<string, never>;
    body: never;
    reply: Array<KeyInfo>;
  };
  "DELETE /v1/keys/{name}": {
    parameters: {
      name: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/caller": {
    parameters: Record<string, never>;
    body: never;
    reply: CallerInfo;
  };
  "GET /v1/audit": {
    parameters: {
      tail?: number;
    };
    body: never;
    reply: Array<AuditEntry>;
  };
  "POST /v1/sandboxes/{id}/pause": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "POST /v1/sandboxes/{id}/resume": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "POST /v1/sandboxes/{id}/hibernate": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Sandbox;
  };
  "POST /v1/sandboxes/{id}/wake": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Sandbox;
  };
  "GET /v1/sandboxes/{id}/lifecycle": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Lifetime;
  };
  "PATCH /v1/sandboxes/{id}/lifecycle": {
    parameters: {
      id: string;
    };
    body: LifetimeRequest;
    reply: Lifetime;
  };
  "GET /healthz": {
    parameters: Record<string, never>;
    body: never;
    reply: Health;
  };
  "GET /version": {
    parameters: Record<string, never>;
    body: never;
    reply: Release;
  };
  "GET /metrics": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "GET /openapi.json": {
    parameters: Record<string, never>;
    body: never;
    reply: null;
  };
  "GET /v1/sandboxes/{id}/network": {
    parameters: {
      id: string;
    };
    body: never;
    reply: SandboxTraffic;
  };
  "GET /v1/sandboxes/{id}/network/{name}": {
    parameters: {
      id: string;
      name: string;
      /** Which of the traffic's `earlier`, counted from 1. */
      earlier?: number;
    };
    body: never;
    reply: null;
  };
  "POST /v1/sandboxes/{id}/callbacks": {
    parameters: {
      id: string;
    };
    body: CallbackRequest;
    reply: CallbackRecord;
  };
  "POST /v1/sandboxes/{id}/links": {
    parameters: {
      id: string;
    };
    body: LinkInput;
    reply: Link;
  };
  "DELETE /v1/sandboxes/{id}/links/{name}": {
    parameters: {
      id: string;
      name: string;
    };
    body: never;
    reply: null;
  };
  "PUT /v1/sandboxes/{id}/owner": {
    parameters: {
      id: string;
    };
    body: OwnerRequest;
    reply: null;
  };
  "PUT /v1/snapshots/{id}/owner": {
    parameters: {
      id: string;
    };
    body: OwnerRequest;
    reply: null;
  };
  "GET /v1/jobs/{id}/page": {
    parameters: {
      id: string;
      name?: string;
      ticket?: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/jobs/{id}/page/ticket": {
    parameters: {
      id: string;
      /** Exactly as it will be given with the ticket. */
      name?: string;
    };
    body: never;
    reply: PageTicket;
  };
  "GET /v1/sandboxes/{id}/ports": {
    parameters: {
      id: string;
      forwarded?: boolean;
    };
    body: never;
    reply: Array<Port>;
  };
  "POST /v1/sandboxes/{id}/ports": {
    parameters: {
      id: string;
    };
    body: ForwardRequest;
    reply: Port;
  };
  "DELETE /v1/sandboxes/{id}/ports/{port}": {
    parameters: {
      id: string;
      port: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/sandboxes/{id}/events": {
    parameters: {
      id: string;
      tail?: number;
      follow?: boolean;
    };
    body: never;
    reply: History;
    events: {
      event: HistoryEntry;
    };
  };
  "GET /v1/sandboxes/{id}/logs": {
    parameters: {
      id: string;
      follow?: boolean;
    };
    body: never;
    reply: null;
    events: {
      line: Line;
    };
  };
  "POST /v1/jobs/{id}/replay": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Job;
  };
  "POST /v1/sandboxes": {
    parameters: Record<string, never>;
    body: SandboxRequest;
    reply: Sandbox;
  };
  "GET /v1/sandboxes": {
    parameters: {
      /** KEY=VALUE or KEY. */
      meta?: Array<string>;
      status?: string;
    };
    body: never;
    reply: Array<Sandbox>;
  };
  "GET /v1/sandboxes/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Sandbox;
  };
  "DELETE /v1/sandboxes/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/server": {
    parameters: Record<string, never>;
    body: never;
    reply: ServerInfo;
  };
  "GET /v1/load": {
    parameters: Record<string, never>;
    body: never;
    reply: ServerLoad;
  };
  "GET /v1/platform": {
    parameters: Record<string, never>;
    body: never;
    reply: Platform;
  };
  "POST /v1/server/stop": {
    parameters: Record<string, never>;
    body: StopRequest;
    reply: null;
  };
  "POST /v1/gc": {
    parameters: Record<string, never>;
    body: never;
    reply: Freed;
  };
  "POST /v1/sandboxes/{id}/snapshots": {
    parameters: {
      id: string;
    };
    body: SnapshotRequest;
    reply: Snapshot;
  };
  "GET /v1/snapshots": {
    parameters: {
      sandbox_id?: string;
      /** KEY=VALUE or KEY. */
      meta?: Array<string>;
      all?: boolean;
    };
    body: never;
    reply: Array<Snapshot>;
  };
  "GET /v1/snapshots/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: Snapshot;
  };
  "DELETE /v1/snapshots/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/snapshots/{id}/export": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "POST /v1/snapshots/import": {
    parameters: Record<string, never>;
    body: Blob;
    reply: Snapshot;
  };
  "GET /v1/templates": {
    parameters: Record<string, never>;
    body: never;
    reply: Array<Template>;
  };
  "POST /v1/templates/build": {
    parameters: Record<string, never>;
    body: Blob;
    reply: TemplateBuild;
  };
  "GET /v1/templates/builds/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: TemplateBuild;
  };
  "GET /v1/templates/{name}": {
    parameters: {
      name: string;
    };
    body: never;
    reply: Template;
  };
  "DELETE /v1/templates/{name}": {
    parameters: {
      name: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/templates/{name}/export": {
    parameters: {
      name: string;
    };
    body: never;
    reply: null;
  };
  "POST /v1/templates/import": {
    parameters: Record<string, never>;
    body: Blob;
    reply: Template;
  };
  "GET /v1/sandboxes/{id}/exec/pty": {
    parameters: {
      id: string;
      rows?: number;
      cols?: number;
      /** By default, a login shell. */
      cmd?: string;
      user?: string;
      term?: string;
      filter?: boolean;
      /** With a name, the terminal outlives this call, and the same name attaches to it. */
      session?: string;
    };
    body: never;
    reply: null;
    receives: CommandControl;
    sends: CommandExit | Error;
  };
  "GET /v1/sandboxes/{id}/ssh": {
    parameters: {
      id: string;
      rows?: number;
      cols?: number;
      /** By default, a login shell. */
      cmd?: string;
      user?: string;
      term?: string;
      filter?: boolean;
      /** With a name, the terminal outlives this call, and the same name attaches to it. */
      session?: string;
    };
    body: never;
    reply: null;
    receives: CommandControl;
    sends: CommandExit | Error;
  };
  "GET /v1/sandboxes/{id}/exec/ws": {
    parameters: {
      id: string;
      delete?: boolean;
    };
    body: never;
    reply: null;
    receives: PipesRequest | CommandControl;
    sends: CommandExit | Error;
  };
  "POST /v1/uploads": {
    parameters: Record<string, never>;
    body: never;
    reply: Upload;
  };
  "PUT /v1/uploads/{id}/files": {
    parameters: {
      id: string;
      name: string;
      executable?: boolean;
    };
    body: Blob;
    reply: UploadedFile;
  };
  "POST /v1/uploads/{id}/folders": {
    parameters: {
      id: string;
      name: string;
    };
    body: never;
    reply: null;
  };
  "DELETE /v1/uploads/{id}": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "GET /v1/workers": {
    parameters: Record<string, never>;
    body: never;
    reply: Array<Worker>;
  };
  "POST /v1/workers/{id}/drain": {
    parameters: {
      id: string;
    };
    body: never;
    reply: null;
  };
  "POST /apiv2/api-token-auth/": {
    parameters: Record<string, never>;
    body: Blob;
    reply: unknown;
  };
  "POST /apiv2/tasks/create/file/": {
    parameters: Record<string, never>;
    body: Blob;
    reply: unknown;
  };
  "POST /apiv2/tasks/create/url/": {
    parameters: Record<string, never>;
    body: Blob;
    reply: unknown;
  };
  "GET /apiv2/tasks/delete/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/status/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/view/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/search/{by}/{value}/": {
    parameters: {
      by: string;
      value: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/list/": {
    parameters: Record<string, never>;
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/list/{limit}/": {
    parameters: {
      limit: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/list/{limit}/{offset}/": {
    parameters: {
      limit: string;
      offset: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/report/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/report/{id}/{format}/": {
    parameters: {
      id: string;
      format: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/iocs/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/iocs/{id}/detailed/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/dropped/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/report/{id}/{format}/zip/": {
    parameters: {
      id: string;
      format: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/pcap/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/screenshot/{id}/": {
    parameters: {
      id: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/tasks/get/screenshot/{id}/{number}/": {
    parameters: {
      id: string;
      number: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/files/view/{by}/{value}/": {
    parameters: {
      by: string;
      value: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/files/get/{by}/{value}/": {
    parameters: {
      by: string;
      value: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/machines/list/": {
    parameters: Record<string, never>;
    body: never;
    reply: unknown;
  };
  "GET /apiv2/machines/view/{name}/": {
    parameters: {
      name: string;
    };
    body: never;
    reply: unknown;
  };
  "GET /apiv2/cuckoo/status/": {
    parameters: Record<string, never>;
    body: never;
    reply: unknown;
  };
}
