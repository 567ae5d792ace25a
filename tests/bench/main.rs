//! Times codalog on a copy of a source tree, beside a bare parse and, if it is installed, a peer.
//!
//! `cargo bench -- DIR`, or for generated trees `cargo bench -- --growth [SHAPE...]`.
//! `docs/performance.md` has the method and the current figures.

mod edits;
mod growth;
mod process;
mod search;
mod server;
mod whole;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use rayon::prelude::*;
use serde_json::{Value, json};

use edits::{Edit, Function};
use process::{Usage, measure};

const COLD_RUNS: usize = 3;
/// The slower questions are asked of this many symbols.
const FEW: usize = 21;
/// A server is asked after this many edits of each kind.
const EDITS: usize = 51;
/// No further edit of one kind is begun after this long.
const TIME_FOR_EDITS: Duration = Duration::from_secs(30);
const SETTLING: Duration = Duration::from_millis(25);

/// The functions that something calls, in an order that has nothing to do with their place.
const CALLED: &str = r#"?[id, label, file, start_line, end_line] :=
    *call{callee: id}, *symbol{id, kind, file, start_line, end_line, is_test: false},
    kind in ["function", "method"], label[id, label] :order id :limit 200"#;

struct Bench {
    root: PathBuf,
    cache: PathBuf,
}

fn main() {
    let words: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if env::args().any(|word| word == "--growth") {
        return growth::run(&words);
    }
    let Some(source) = words.first() else {
        return eprintln!("name a source tree: cargo bench -- DIR");
    };
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench { root: scratch.path().join("tree"), cache: scratch.path().join("cache") };
    copy(Path::new(&source), &bench.root);
    bench.codalog(&["index"]).output().unwrap();
    let files = bench.column(&["query", "?[path] := *file{path}"], "path");

    // Taking turns spreads any noise over both.
    let runs = (0..COLD_RUNS).map(|_| (bench.floor(&files), bench.cold()));
    let (floors, colds): (Vec<_>, Vec<_>) = runs.unzip();
    let floor = median(floors);
    let cold = median(colds);
    println!("{} files, {} threads", files.len(), rayon::current_num_threads());
    println!("{:28}{:7.2} s", "bare parse (the floor)", floor.as_secs_f64());
    report("cold index", &cold, floor, &bench.cache);

    bench.questions(floor);
    bench.search(floor);
    bench.whole_project(floor);
    let twin = Bench { root: scratch.path().join("twin"), cache: bench.cache.clone() };
    copy(&bench.root, &twin.root);
    let (parsed, time) = timed(|| twin.column(&["index"], "parsed").concat());
    println!(
        "{:28}{:7.2} s   {:.2} x the cold time, {parsed} files parsed",
        "a second worktree",
        time.as_secs_f64(),
        time.div_duration_f64(cold.time)
    );
    bench.peer(floor, cold.time);
}

fn timed<T>(job: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (job(), start.elapsed())
}

impl Bench {
    fn questions(&self, floor: Duration) {
        let output = self.codalog(&["query", CALLED, "--format=json"]).output().unwrap();
        let functions: Vec<Function> = serde_json::from_slice(&output.stdout).unwrap();
        let few = &functions[..functions.len().min(FEW)];
        let hub = self.column(&["hubs", "limit=1"], "id").concat();
        let spread = |what: &str, times| spread(what, times, floor);

        let mut from_shell =
            |it: &Function| measure(&mut self.codalog(&["callers", &it.label])).time;
        spread("callers, from a shell", few.iter().map(&mut from_shell).collect());
        for edit in Edit::ALL {
            spread(edit.title(), self.after_edits(edit, "shell", few, &mut from_shell));
        }

        let mut server = server::Server::start(self.codalog(&["serve"]));
        let mut from_server = |function: &Function| server.callers(&function.label);
        spread("callers, from a server", few.iter().map(&mut from_server).collect());
        for edit in Edit::ALL {
            let many = &functions[..functions.len().min(EDITS)];
            spread(edit.title(), self.after_edits(edit, "server", many, &mut from_server));
        }
        let ad_hoc = functions.iter().map(|function| server.ad_hoc(&function.label));
        spread("a one-line query, ad hoc", ad_hoc.collect());
        let radii = functions.iter().map(|function| server.blast_radius(&function.label));
        spread("blast radius, from a server", radii.collect());
        spread("  of the biggest hub", (0..COLD_RUNS).map(|_| server.blast_radius(&hub)).collect());
        let impact =
            |it: &Function| server.call("impact", json!({ "symbol": it.label, "depth": 3 }));
        spread("the tool impact, depth 3", functions.iter().map(impact).collect());
        let explore = |it: &Function| server.call("explore", json!({ "query": it.label }));
        spread("the tool explore", few.iter().map(explore).collect());
        if let Some(ticks) = server.idle_ticks() {
            println!("{:28}{ticks:7} ticks of CPU in 2 s", "an idle server");
        }
        server.stop();
    }

    /// Times a question about each function after an edit of its file. The edit is then undone, and
    /// the question is asked again, so that each time is that of one edit.
    fn after_edits(
        &self,
        edit: Edit,
        stem: &str,
        functions: &[Function],
        ask: &mut impl FnMut(&Function) -> Duration,
    ) -> Vec<Duration> {
        let mut times = Vec::new();
        let start = Instant::now();
        let timely = functions.iter().take_while(|_| start.elapsed() < TIME_FOR_EDITS);
        for (number, function) in timely.enumerate() {
            let name = format!("{stem}{number}");
            times.push(edit.around(&self.root, function, &name, || ask(function)));
            // A stamp that is younger than a tick of the clock would have the file read once more.
            std::thread::sleep(SETTLING);
            ask(function);
        }
        times
    }

    fn codalog(&self, args: &[&str]) -> Command {
        let mut command =
            Command::new(env::var_os("CODALOG").unwrap_or(env!("CARGO_BIN_EXE_codalog").into()));
        command
            .env("XDG_DATA_HOME", self.root.with_file_name("data"))
            .env("CODALOG_CACHE_MAX_BYTES", u64::MAX.to_string());
        command.env("CODALOG_CACHE_DIR", &self.cache).arg("-C").arg(&self.root).args(args);
        command
    }

    fn column(&self, args: &[&str], title: &str) -> Vec<String> {
        let output = self.codalog(args).arg("--format=json").output().unwrap();
        let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        rows.iter()
            .map(|row| row[title].as_str().map_or(row[title].to_string(), str::to_owned))
            .collect()
    }

    /// Reads and parses the files on all cores, and does nothing with the trees.
    fn floor(&self, files: &[String]) -> Duration {
        thread_local!(static PARSER: RefCell<tree_sitter::Parser> = RefCell::default());
        let start = Instant::now();
        files.par_iter().with_max_len(1).for_each(|path| {
            PARSER.with_borrow_mut(|parser| {
                // A script or a notebook is left out, which only lowers the floor.
                let Some(grammar) = codalog::grammar_of(path) else { return };
                parser.set_language(&grammar).unwrap();
                parser.parse(fs::read(self.root.join(path)).unwrap(), None).unwrap();
            });
        });
        start.elapsed()
    }

    fn cold(&self) -> Usage {
        fs::remove_dir_all(&self.cache).unwrap();
        measure(&mut self.codalog(&["index"]))
    }

    fn peer(&self, floor: Duration, ours: Duration) {
        let Some(program) = env::var_os("CODEGRAPH") else {
            return println!("set CODEGRAPH to the path of CodeGraph's program to compare with it");
        };
        let mut command = Command::new(program);
        command.envs(
            ["DO_NOT_TRACK", "CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DAEMON"]
                .map(|name| (name, "1")),
        );
        let usage = measure(command.args(["init", "--yes"]).arg(&self.root));
        report("CodeGraph, cold index", &usage, floor, &self.root.join(".codegraph"));
        println!("{:28}{:7.1} x", "CodeGraph / codalog", usage.time.div_duration_f64(ours));
    }
}

fn files_under(folder: &Path) -> impl Iterator<Item = ignore::DirEntry> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}

fn copy(from: &Path, to: &Path) {
    for entry in files_under(from) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(entry.path(), target).unwrap();
    }
}

fn median<T: Ord>(mut values: Vec<T>) -> T {
    values.sort();
    values.swap_remove(values.len() / 2)
}

fn report(what: &str, usage: &Usage, floor: Duration, stored: &Path) {
    let disk: u64 = files_under(stored).map(|entry| entry.metadata().unwrap().len()).sum();
    let memory = usage.peak_bytes.map_or("?".to_owned(), |bytes| (bytes / 1_000_000).to_string());
    let (seconds, ratio) = (usage.time.as_secs_f64(), usage.time.div_duration_f64(floor));
    println!(
        "{what:28}{seconds:7.2} s   {ratio:.1} x the floor, {memory} MB at peak, {} MB on disk",
        disk / 1_000_000
    );
}

fn spread(what: &str, mut times: Vec<Duration>, floor: Duration) {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
    println!(
        "{what:28}{:7.1} ms  {:5.2}% of the floor; median of {}, 90% within {:.1}, slowest {:.1}",
        at(50),
        at(50) / floor.as_secs_f64() / 10.0,
        times.len(),
        at(90),
        at(100)
    );
}
