//! The commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

use crate::agent::Group;
use crate::analysis::impact::DEFAULT_DEPTH;
use crate::query::worker;
use crate::reach::Runner;
use crate::render::Format;
use crate::render::explore::DEFAULT_TOKENS;
use crate::render::size::{DEFAULT_MAX_CHARS, LEAST_MAX_CHARS};

/// An agent reads this first, and should need no more.
const MOST_JOBS: &str = "\
Most jobs take one of these, with nothing run before:
  codalog callers Cart.total send_mail  Who calls these? Each call, with path:line and its text
  codalog impact Cart.total             What would a change touch? Which routes and tests reach it?
                                        Without a name: the uncommitted changes
  codalog explore where is mail sent    The code that names, a question or a trace are about
  codalog call-path checkout save       How does one reach the other? `routes` lists HTTP handlers
A symbol is name, Class.name, path:Class.name, path:line or a route, as in 'PUT /users/7'. A list of
callers ends with `complete`, and then grep would add nothing, or names the `uncertain` lines.";

const SAVED: &str = "A saved query, such as `callers` or `dead-code`, is a command too. \
`codalog queries` lists them.";

#[derive(Debug, Parser)]
#[command(version, about, before_help = MOST_JOBS, after_help = SAVED)]
#[command(
    help_template = "{about}\n\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}"
)]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,

    #[command(flatten)]
    pub serving: Serving,

    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// The folder to index [default: the nearest one upward with .codalog or .git]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub root: Option<PathBuf>,

    /// How results are printed
    #[arg(long, value_enum, default_value = "table", global = true)]
    pub format: Format,

    /// Print no more than this many rows
    #[arg(long, value_name = "ROWS", global = true)]
    pub limit: Option<usize>,

    /// Cut an answer in text at this many characters; 0 never cuts
    #[arg(long, value_name = "N", env = "CODALOG_MAX_CHARS", global = true)]
    #[arg(default_value_t = DEFAULT_MAX_CHARS, value_parser = max_chars, hide_env = true)]
    pub max_chars: usize,

    /// The git ref that changes are counted from; for several repositories also REF,FOLDER=REF [default: HEAD]
    #[arg(long, value_name = "REF", global = true)]
    pub since: Option<String>,

    /// Stop a query after this many whole seconds
    #[arg(long, value_name = "SECONDS", env = "CODALOG_TIMEOUT", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u64).range(1..), global = true)]
    pub timeout: u64,

    /// Stop a query at this much memory
    #[arg(long, value_name = "MB", env = "CODALOG_MEMORY", default_value_t = 2048)]
    #[arg(value_parser = value_parser!(u64).range(1..), global = true)]
    pub memory: u64,

    /// Let tools use this file or folder, though it is outside the project or holds credentials
    #[arg(long, value_name = "PATH", global = true)]
    pub allow: Vec<PathBuf>,
}

fn max_chars(text: &str) -> Result<usize, String> {
    let chars = text.parse().ok().filter(|&chars| chars == 0 || chars >= LEAST_MAX_CHARS);
    chars.ok_or_else(|| format!("it is 0, or a whole number from {LEAST_MAX_CHARS}"))
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Options for the server")]
pub struct Serving {
    /// Serve HTTP at http://127.0.0.1:N/mcp, not standard input and output
    #[arg(long, value_name = "N")]
    pub port: Option<std::num::NonZeroU16>,

    /// The groups of tools to offer [default: all]
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',')]
    pub tools: Vec<Group>,
}

impl Serving {
    /// These options may come before `serve` too.
    pub fn with(self, earlier: Self) -> Self {
        Self { port: self.port.or(earlier.port), tools: [self.tools, earlier.tools].concat() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    Claude,
    Cursor,
    Vscode,
    Codex,
    Goose,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum InstructionFile {
    #[value(name = "AGENTS.md")]
    Agents,
    #[value(name = "CLAUDE.md")]
    Claude,
}

#[derive(Debug, Args)]
pub struct Setup {
    /// [default: those whose folders the project has, or else claude]
    #[arg(long)]
    pub client: Option<Client>,
    /// The groups of tools to offer [default: graph, which only reads]
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',')]
    pub tools: Vec<Group>,
    /// Make Claude Code's own edits obey the gate; adds the search and workflow tools
    #[arg(long)]
    pub hook: bool,
    /// Add /code and /outcome, and the search and workflow tools
    #[arg(long)]
    pub commands: bool,
    /// Add a few lines on the commands to AGENTS.md or CLAUDE.md [default: those that there are]
    #[arg(long, value_name = "FILE")]
    pub instructions: Option<Option<InstructionFile>>,
    /// Add an example check to .codalog/queries
    #[arg(long)]
    pub check: bool,
    /// Allow a change outside the project, which goose needs
    #[arg(long)]
    pub user: bool,
    /// Show the changes, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// Take out all that init adds, and put back what it has changed
    #[arg(long, conflicts_with_all = ["tools", "hook", "commands", "instructions", "check"])]
    pub remove: bool,
}

#[derive(Debug, Args)]
pub struct ImpactArgs {
    /// The symbols to be changed [default: all that have changed since --since]
    #[arg(conflicts_with = "since", value_name = "SYMBOL")]
    pub symbols: Vec<String>,
    /// How many steps away to list; tests are listed at any distance
    #[arg(long, default_value_t = DEFAULT_DEPTH, value_parser = value_parser!(u32).range(1..))]
    pub depth: u32,
    /// Print only the arguments for the test runner, a line for each test
    #[arg(short = 'q', long, visible_alias = "quiet")]
    pub tests: bool,
    /// With -q, print only this runner's tests, as it takes them
    #[arg(long, requires = "tests")]
    pub runner: Option<Runner>,
    /// Print the chain that selects this test
    #[arg(long, value_name = "TEST", conflicts_with = "tests", allow_hyphen_values = true)]
    pub why: Option<String>,
    #[command(flatten)]
    pub markdown: MarkdownArgs,
}

#[derive(Debug, Args)]
pub struct MarkdownArgs {
    /// With --format markdown, link each place to URL/PATH#L1, as in https://github.com/OWNER/REPO/blob/COMMIT
    #[arg(long, value_name = "URL")]
    pub links: Option<String>,
}

#[derive(Debug, Default, Clone, Copy, Args)]
pub struct Inspection {
    /// Print the plan instead of running it
    #[arg(long)]
    pub explain: bool,
    /// Also print the rows and the time of each rule, on standard error
    #[arg(long, conflicts_with = "explain")]
    pub profile: bool,
}

#[derive(Debug, Args)]
pub struct QueryArgs {
    /// Read the query from a file
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub inspection: Inspection,
    /// The query, or - to read it from standard input; then values for its parameters
    #[arg(value_name = "TEXT [NAME=VALUE]", required_unless_present = "file")]
    pub words: Vec<String>,
}

#[derive(Debug, Args)]
pub struct TestArgs {
    /// Print the commands, and run none
    #[arg(long)]
    pub dry_run: bool,
    /// Run only this runner's tests
    #[arg(long)]
    pub runner: Option<Runner>,
    /// More arguments for each runner
    #[arg(last = true)]
    pub arguments: Vec<String>,
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// The checks to run [default: all]
    pub names: Vec<String>,
    /// Accept the present findings, in .codalog/baseline.json
    #[arg(long)]
    pub update_baseline: bool,
    /// Report accepted findings too
    #[arg(long, conflicts_with = "update_baseline")]
    pub no_baseline: bool,
    /// With --since, take the files that git does not track for unchanged, as a commit leaves them out
    #[arg(long)]
    pub tracked: bool,
    #[command(flatten)]
    pub markdown: MarkdownArgs,
}

#[derive(Debug, Args)]
pub struct ExportArgs {
    /// Where the tables go. Many repositories can share it
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The value of the column `repository` [default: that of the git remote, or the folder's name]
    #[arg(long, value_name = "NAME")]
    pub repository: Option<String>,
    /// Write only these [default: all but `learned` and `outcome`, which are private]
    #[arg(long, value_name = "TABLE,...", value_delimiter = ',')]
    pub tables: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Ask in Datalog
    #[command(after_help = "Example:\n  codalog query '?[name] := *symbol{name, kind: \"class\"}'")]
    Query(QueryArgs),
    /// Run a saved query
    #[command(
        disable_help_flag = true,
        after_help = "Example:\n  codalog run blast-radius send_mail depth=2"
    )]
    Run {
        name: Option<String>,
        /// Values for its parameters. Those without a default may be given in order, without names
        #[arg(value_name = "NAME=VALUE")]
        values: Vec<String>,
        #[command(flatten)]
        inspection: Inspection,
        /// Describe the query and its parameters
        #[arg(short, long)]
        help: bool,
    },
    /// Show the definitions that some names or a question are about, with their callers and tests
    #[command(
        after_help = "Examples:\n  codalog explore send_mail get_connection\n  codalog explore \
            where are passwords checked\n  pytest 2>&1 | codalog explore -"
    )]
    Explore {
        /// With -, a bug report or a stack trace is read from standard input
        #[arg(required = true, value_name = "NAMES OR QUESTION")]
        words: Vec<String>,
        /// How long the answer may be, at four characters a token
        #[arg(long, default_value_t = DEFAULT_TOKENS)]
        max_tokens: usize,
    },
    /// Sum up the project for a newcomer: its parts, frameworks, ways in, central types and tests
    #[command(
        after_help = "Examples:\n  codalog overview\n  codalog overview src --format mermaid"
    )]
    Overview {
        /// The folder to sum up, from the root [default: the whole project]
        folder: Option<String>,
        /// How long the text may be, at four characters a token
        #[arg(long, default_value_t = DEFAULT_TOKENS)]
        max_tokens: usize,
    },
    /// Find the symbols that a question, a bug report or a stack trace is about
    #[command(
        after_help = "Examples:\n  codalog search retry with backoff --limit 20\n  codalog search - < issue.md"
    )]
    Search {
        /// In any language. With -, it is read from standard input
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// Add a column for each number that the ranking goes by
        #[arg(long)]
        signals: bool,
    },
    /// Show what a change touches, and the tests to run
    #[command(
        after_help = "Examples:\n  codalog impact send_mail Cart.total\n  codalog impact --since main"
    )]
    Impact(ImpactArgs),
    /// Run the tests that may run what has changed; exit with 1 if one fails
    #[command(
        after_help = "Examples:\n  codalog test --since main\n  codalog test --runner pytest -- -x"
    )]
    Test(TestArgs),
    /// Write a page that shows the calls around a symbol, or a map of the project
    #[command(after_help = "Example:\n  codalog view send_mail --output send_mail.html")]
    View {
        /// [default: a map of the whole project]
        symbol: Option<String>,
        /// How many calls away to look
        #[arg(long, default_value_t = 2, requires = "symbol")]
        depth: u32,
        /// The file to write [default: a new one in the temporary folder]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Run the saved queries that are checks; exit with 1 on an error finding
    #[command(
        after_help = "With --since, only the findings that the change brings are reported.\n\n\
            Example:\n  codalog check --since main --format github"
    )]
    Check(CheckArgs),
    /// Write the relations as Parquet, for DuckDB, Spark or Trino
    #[command(after_help = "Example:\n  codalog export ../lake --tables file,symbol,calls")]
    Export(ExportArgs),
    /// List, show, start or test saved queries
    #[command(after_help = "Example:\n  codalog queries new no-db-in-views")]
    Queries {
        #[command(subcommand)]
        action: Option<QueryAction>,
    },
    /// Ask one question after another, with history and completion
    #[command(after_help = "Example:\n  codalog -C ../other repl")]
    Repl,
    /// Show the relations and their columns
    #[command(after_help = "Example:\n  codalog schema --format json")]
    Schema,
    /// Show what the index holds, and what was skipped
    #[command(after_help = "Example:\n  codalog status --format json")]
    Status,
    /// List the project's repositories, or allow those outside it that its config lists
    #[command(after_help = "Example:\n  codalog roots allow")]
    Roots {
        #[command(subcommand)]
        action: Option<RootsAction>,
    },
    /// Bring the index up to date, as every command does first
    #[command(after_help = "Example:\n  codalog index --rebuild")]
    Index {
        /// Parse every file again, into a new index
        #[arg(long)]
        rebuild: bool,
    },
    /// Register the server with a coding agent or an editor
    #[command(
        after_help = "Examples:\n  codalog init --dry-run\n  codalog init --client claude --hook \
            --commands"
    )]
    Init(Setup),
    /// Print the script that completes commands in a shell
    #[command(after_help = "Example:\n  codalog completions bash > \
            ~/.local/share/bash-completion/completions/codalog")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write it and those of all commands to a folder
    #[command(after_help = "Example:\n  codalog man ~/.local/share/man/man1")]
    Man { folder: Option<PathBuf> },
    /// Serve the Model Context Protocol
    #[command(
        after_help = "Examples:\n  codalog serve --tools graph,search\n  codalog serve --port 49200"
    )]
    Serve(Serving),
    /// Call one of the server's tools, or list them
    #[command(
        disable_help_flag = true,
        after_help = "Example:\n  codalog tool analyze_file '{\"path\": \"src/main.rs\"}'"
    )]
    Tool {
        name: Option<String>,
        /// An object, or - to read one from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
        /// Describe the tool and its parameters
        #[arg(short, long)]
        help: bool,
    },
    /// Say where the embedding model is, or fetch it
    #[command(after_help = "Example:\n  codalog model fetch")]
    Model {
        #[command(subcommand)]
        action: Option<ModelAction>,
    },
    /// List the live workflow sessions, or end them
    #[command(after_help = "Example:\n  codalog session end")]
    Session {
        #[command(subcommand)]
        action: Option<SessionAction>,
    },
    /// Give Claude Code's PreToolUse hook the gate's verdict on an edit
    #[command(after_help = "Example:\n  codalog init --client claude --hook")]
    Hook,
    #[command(name = worker::COMMAND, hide = true)]
    Worker { store: PathBuf },
    #[command(external_subcommand)]
    Saved(Vec<OsString>),
}

#[derive(Debug, Subcommand)]
pub enum QueryAction {
    /// List the built-in queries and the project's
    #[command(after_help = "Example:\n  codalog queries list")]
    List {
        /// Also those that only serve other queries, such as the files of frameworks
        #[arg(long)]
        all: bool,
    },
    /// Print a query's source
    #[command(after_help = "Example:\n  codalog queries show callers")]
    Show { name: String },
    /// Start a query and its test in .codalog/queries
    #[command(after_help = "Example:\n  codalog queries new no-db-in-views")]
    New { name: String },
    /// Run NAME.test files; exit with 1 if one fails
    #[command(after_help = "Example:\n  codalog queries test .codalog/queries/no-db-in-views.test")]
    Test {
        /// [default: those in .codalog/queries]
        files: Vec<PathBuf>,
    },
}

#[derive(Debug, Subcommand)]
pub enum RootsAction {
    /// Let codalog and its tools read and edit the roots that the config lists now
    #[command(after_help = "Example:\n  codalog roots allow")]
    Allow,
    /// Take that back
    #[command(after_help = "Example:\n  codalog roots deny")]
    Deny,
}

#[derive(Debug, Subcommand)]
pub enum ModelAction {
    /// Download the model, about 480 MB, unless it is there
    #[command(after_help = "Example:\n  HF_ENDPOINT=https://mirror.example codalog model fetch")]
    Fetch,
}

#[derive(Debug, Subcommand)]
pub enum SessionAction {
    /// End a session, so that it blocks nothing
    #[command(after_help = "Example:\n  codalog session end session_20260131_120000")]
    End {
        /// [default: all live sessions]
        id: Option<String>,
    },
}

impl ValueEnum for Group {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.as_str()))
    }
}

impl ValueEnum for Runner {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::KNOWN
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.as_str()))
    }
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.as_str()))
    }
}

impl Cli {
    /// `codalog callers f` is read as `codalog run callers f`, so that flags may follow it.
    pub fn read() -> Self {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        if let [_, help, name] = &mut words[..]
            && *help == "help"
        {
            *help = std::mem::replace(name, "--help".into());
        }
        let cli = Self::parse_from(&words);
        let Some(Command::Saved(rest)) = &cli.command else {
            return cli;
        };
        words.insert(words.len() - rest.len(), "run".into());
        Self::parse_from(words)
    }
}
