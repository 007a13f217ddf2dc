// The shapes of the API's answers, as far as the UI reads them. /openapi.json has the rest.

type Children = import("preact").ComponentChildren;

interface Page<Item> {
  items: Item[];
  next: string | null;
  total: number;
  notes: string[];
}

interface Me {
  organization: { name: string };
  github_installation?: number;
  read_only: boolean;
}

interface GraphNode {
  id: string;
  kind: string;
  name: string;
  language?: string;
  file?: string;
  start_line?: number;
  directory?: string;
  package?: string;
  signature?: string;
  exported?: boolean;
  test?: boolean;
  generated?: boolean;
}

interface Diagnostic {
  code: string;
  message: string;
  severity: "info" | "warning" | "error";
  file_path?: string;
  line?: number;
}

interface Run {
  commit_sha: string;
  status: "complete" | "degraded" | "unchanged";
  files_parsed: number;
  commits_analyzed: number;
  docs: Record<"added" | "updated" | "moved" | "unchanged" | "deleted" | "failed", number>;
  diagnostics: Diagnostic[];
}

interface Progress {
  processed_code_files: number;
  expected_code_files: number;
  processed_docs_files: number;
  expected_docs_files: number;
  graph_ready: boolean;
  processed_commits: number;
  expected_commits: number;
}

interface Sync {
  token: string;
  state: "queued" | "running" | "done" | "failed" | "superseded";
  requested_at: string;
  started_at?: string;
  finished_at?: string;
  progress?: Progress;
  run?: Run;
  error?: string;
}

/** What a repository and a library have in common. */
interface Synced {
  id: string;
  name: string;
  sync_status: "idle" | "queued" | "running";
  quarantined: boolean;
  commit_sha?: string;
  next_sync_at?: string;
  last_sync?: Sync;
}

interface Repository extends Synced {
  url: string;
  library_id?: string;
  docs_only: boolean;
}

interface Library extends Synced {
  source?: { kind: "public" | "private"; url: string; docs_only: boolean; has_token: boolean };
  include_globs: string[];
  exclude_globs: string[];
  review_pull_requests: boolean;
}

interface DeadLetter {
  stage: string;
  reason: string;
  tries: number;
  failed_at: string;
  payload: unknown;
}

interface DocumentEntry {
  doc_id: string;
  file: string;
  title: string;
  section_count?: number;
}

interface LibraryDocument extends DocumentEntry {
  origin: "remote" | "local";
  revision?: number;
  content: string;
  html: string;
}

interface DryRun {
  files: { file: string; outcome: string; old_file?: string }[];
  counts: Record<string, number>;
  diagnostics: Diagnostic[];
}

type Semver = "major" | "unknown" | "minor" | "patch";
type RiskLevel = "high" | "medium" | "unknown" | "low";

interface LogEntry {
  commit_sha: string;
  author: string;
  date: string;
  subject: string;
  summary: string;
  semver: Semver;
  shallow_boundary?: boolean;
  risk: RiskLevel;
  breaking: number;
  stale_docs: number;
  complete: boolean;
  change?: string;
}

interface SymbolChange {
  symbol: GraphNode;
  change: string;
  from?: GraphNode;
  old_signature?: string;
}

interface Break {
  symbol: GraphNode;
  reason: string;
  old?: string;
  new?: string;
  accepted: boolean;
  users: { symbol: GraphNode; updated: boolean }[];
}

interface StaleDoc {
  file: string;
  line: number;
  symbol: GraphNode;
  reason: string;
  section: string;
  commit_sha?: string;
}

interface Analysis {
  commit_sha: string;
  parent_sha?: string;
  commit: { author: string; date: string; subject: string };
  summary: string;
  changes: SymbolChange[];
  breaking: Break[];
  broken_uses: { file: string; line: number; reason: string }[];
  notices: { kind: string; file: string; line: number; reason: string }[];
  modules: { name: string; directory: string; language: string; semver: Semver }[];
  unjudged: Unjudged[];
  unanalysed: { file: string; language: string }[];
  owners: { owner: string; files: string[] }[];
  semver: Semver;
  shallow_boundary?: boolean;
  impacted: { symbol: GraphNode; distance: number; via: { kind: string; to: string } }[];
  impacted_total: number;
  tests: GraphNode[];
  test_commands: string[];
  tagged_test_commands?: { tags: string[]; command: string }[];
  untested: GraphNode[];
  stale_docs: StaleDoc[];
  risk: { level: RiskLevel; reasons: string[] };
  incomplete_reasons: string[];
  uses_elsewhere?: { broken: string; repo_id: string; symbol: GraphNode }[];
  churn?: { id: string; commits: number }[];
}

interface Unjudged {
  file: string;
  reason: string;
}

interface Tag {
  name: string;
  commit_sha: string;
}

interface Release {
  commit_sha: string;
  modules: ModuleRelease[];
}

interface ModuleRelease {
  name: string;
  current_version?: string;
  next_version?: string;
  semver: Semver;
  breaking: ReleaseNote[];
  added: ReleaseNote[];
  deprecated: ReleaseNote[];
  unjudged: Unjudged[];
}

interface ReleaseNote {
  symbol: GraphNode;
  reason?: string;
  commit_sha?: string;
}

interface Review {
  number: number;
  head_sha: string;
  base_branch: string;
  conclusion: "success" | "neutral" | "failure";
  title: string;
  posted_at: string;
}

interface SymbolDetail extends GraphNode {
  doc?: string;
  source?: string;
  members: GraphNode[];
  mentions: { section: GraphNode; file: string; line: number }[];
}

interface Neighbour {
  symbol: GraphNode;
  via_interface?: boolean;
  by_name?: boolean;
  repo_id?: string;
  implementer?: boolean;
  sites?: { file: string; line: number }[];
}

interface Hit {
  symbol: GraphNode;
  snippet: string;
  highlights: [number, number][];
  heading_path?: string[];
  line?: number;
  repo?: string;
  library_id?: string;
  doc_id?: string;
}

interface Overview {
  nodes: Record<string, number>;
  edges: Record<string, number>;
  packages: Package[];
  most_used: GraphNode[];
}

interface Package {
  id: string;
  name: string;
  directory: string;
  files: number;
  symbols: number;
  importers: number;
}

interface PackageMap {
  packages: Package[];
  imports: { from: string; to: string; files: number }[];
}

interface Window {
  trustedTypes?: {
    createPolicy(
      name: string,
      rules: { createHTML(text: string): string },
    ): { createHTML(text: string): string };
  };
}
