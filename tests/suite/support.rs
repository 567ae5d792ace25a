//! A small project in a temporary folder, and the program run on it.

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub struct Fixture {
    folder: TempDir,
    has_model: bool,
}

/// A command whose child outlives it unless all of them are killed.
#[cfg(unix)]
pub const LINGERING: &str = "sleep 600 & echo $! > pid; wait";

/// `CODALOG` names another build to test, such as an installed one.
pub fn program() -> OsString {
    std::env::var_os("CODALOG").unwrap_or(env!("CARGO_BIN_EXE_codalog").into())
}

/// The title and the text of each part of `text` that starts with a line `mark title`.
pub fn sections<'a>(mark: &str, text: &'a str) -> Vec<(&'a str, String)> {
    let mut sections: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        match (line.strip_prefix(mark).and_then(|rest| rest.strip_prefix(' ')), sections.last_mut())
        {
            (Some(title), _) => sections.push((title, String::new())),
            (None, Some((_, body))) => body.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    sections
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

#[track_caller]
pub fn has(whole: &str, parts: &[&str]) {
    for part in parts {
        assert!(whole.contains(part), "no {part:?} in:\n{whole}");
    }
}

/// Waits for what must come about.
#[track_caller]
pub fn until(holds: impl Fn() -> bool) {
    let mut moments = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(moments.any(|_| holds()));
}

/// Whether the child of `LINGERING` is alive. Where nothing reaps orphans, a dead one stays listed.
#[cfg(unix)]
pub fn is_running(project: &Fixture) -> bool {
    project
        .shell("test -s pid && kill -0 $(cat pid) && ! grep -qs ') Z' /proc/$(cat pid)/stat")
        .status
        .success()
}

/// The address of an HTTP server on the loopback, which gives `answer` each path and body.
pub fn serve_locally(answer: impl Fn(String, Vec<u8>) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head = Vec::from_iter(
                reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
            );
            let length = head.iter().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let mut body = vec![0; length.unwrap_or(0)];
            reader.read_exact(&mut body).unwrap();
            let reply = answer(head[0].split(' ').nth(1).unwrap().to_owned(), body);
            let head = format!(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                reply.len()
            );
            (&stream).write_all(&[head.as_bytes(), &reply].concat()).unwrap();
        }
    });
    address
}

impl Fixture {
    /// In `files`, a line `--- path` starts each file.
    pub fn new(files: &str) -> Self {
        let fixture = Self { folder: TempDir::new().unwrap(), has_model: false };
        fs::create_dir(fixture.root()).unwrap();
        for (path, text) in sections("---", files) {
            fixture.write(path, text);
        }
        fixture
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "no {old:?} in {path}");
        self.write(path, text.replace(old, new));
    }

    /// The ids of the processes that run this project's queries.
    #[cfg(target_os = "linux")]
    pub fn workers(&self) -> Vec<OsString> {
        let store = self.cache().to_str().unwrap().to_owned();
        let is_worker = |process: &fs::DirEntry| {
            fs::read_to_string(process.path().join("cmdline")).is_ok_and(|it| it.contains(&store))
        };
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes.filter(is_worker).map(|process| process.file_name()).collect()
    }

    /// Where the metrics go.
    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Uses the model in the user's own folder, and fetches it if it is not there.
    pub fn with_model(self) -> Self {
        let fixture = Self { has_model: true, ..self };
        fixture.stdout(&["model", "fetch"]);
        fixture
    }

    /// The same files, committed.
    pub fn repository(files: &str) -> Self {
        let project = Self::new(files);
        project.git("init --quiet --initial-branch=main");
        project.commit();
        project
    }

    #[track_caller]
    pub fn git(&self, args: &str) {
        let mut command = self.isolated("git");
        let output = command.current_dir(self.root()).args(args.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {args}: {}", text(&output.stderr));
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --message=change");
    }

    /// A command that neither reads nor writes the user's own settings, cache and metrics.
    fn isolated(&self, program: impl Into<OsString>) -> Command {
        let (mut command, settings) =
            (Command::new(program.into()), self.folder.path().join("settings"));
        command.env("CODALOG_CACHE_DIR", self.cache()).env("XDG_DATA_HOME", self.data());
        command.env("GIT_CONFIG_GLOBAL", settings.join("git")).env("XDG_CONFIG_HOME", settings);
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command.env_remove("VIRTUAL_ENV");
        command.env("NO_PROXY", "127.0.0.1").env_remove("OTEL_EXPORTER_OTLP_ENDPOINT");
        let own = std::env::var_os("CODALOG_MODEL_DIR")
            .map_or_else(|| dirs::data_dir().unwrap().join("codalog/models"), PathBuf::from);
        match self.has_model {
            true => command.env("CODALOG_MODEL_DIR", own),
            false => command
                .env("CODALOG_MODEL_DIR", self.folder.path().join("models"))
                .env("HF_HUB_OFFLINE", "1"),
        };
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.isolated(program());
        command.arg("-C").arg(self.root()).args(args);
        command
    }

    /// Runs a script in the root, with the program on the path.
    pub fn shell(&self, script: &str) -> Output {
        let (program, others) = (program(), std::env::var_os("PATH").unwrap());
        let folders = [Path::new(&program).parent().unwrap().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&others));
        let mut command = self.isolated("sh");
        command
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("HOME", self.folder.path().join("home"));
        command.args(["-c", script]).current_dir(self.root()).output().unwrap()
    }

    /// What a command prints, given this input. It may have findings, but must not fail.
    #[track_caller]
    pub fn piped(&self, args: &[&str], input: &str) -> String {
        let mut command = self.command(args);
        let child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.as_ref().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{input}\n{}", text(&output.stderr));
        text(&output.stdout)
    }

    pub fn output(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn stdout(&self, args: &[&str]) -> String {
        let output = self.output(args);
        assert!(output.status.success(), "{args:?}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Vec<Value> {
        serde_json::from_str(&self.stdout(&[args, &["--format", "json"]].concat())).unwrap()
    }

    /// The rows of a command's answer, each with a space between its values.
    #[track_caller]
    pub fn rows(&self, args: &[&str]) -> Vec<String> {
        let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let row = |row: &Value| {
            row.as_object().unwrap().values().map(plain).collect::<Vec<_>>().join(" ")
        };
        self.json(args).iter().map(row).collect()
    }

    #[track_caller]
    pub fn ask(&self, query: &str) -> Vec<String> {
        self.rows(&["query", query])
    }

    /// What a command that must fail says.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let output = self.output(args);
        assert_eq!(output.status.code(), Some(2), "{args:?}: {}", text(&output.stderr));
        assert_eq!(text(&output.stdout), "");
        text(&output.stderr)
    }
}

/// Two functions named `connect`, a chain of callers, an override, and one call that is a guess.
pub const SHOP: &str = "
--- shop/mail.py
def connect():
    return Backend()


class Backend:
    def __init__(self):
        self.sent = []

    def deliver(self, text):
        self.sent.append(text)


class Loud(Backend):
    def deliver(self, text):
        print(text)


def send(text):
    connect().deliver(text)
--- shop/db.py
def connect():
    return None


def save(order):
    connect()
--- shop/views.py
from shop import db
from shop.mail import send


def checkout(order):
    db.save(order)
    send('thanks')


def retry(courier):
    courier.deliver('again')
--- tests/test_views.py
from shop.views import checkout


def test_checkout():
    checkout(1)
";
