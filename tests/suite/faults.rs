//! Crashes, damage, neighbours and a cache of limited size.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;

use crate::client::{Wire, said};
use crate::support::{Fixture, SHOP, has, text};

const CALLED: &str = "?[name] := *call{file: 'main.py', callee}, *symbol{id: callee, name}";

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

fn size(folder: &Path) -> u64 {
    files_under(folder).iter().map(|path| path.metadata().unwrap().len()).sum()
}

/// Both functions and both calls bear the number.
fn version(number: usize) -> String {
    format!("def a{number}(): pass\ndef b{number}(): pass\na{number}()\nb{number}()\n")
}

fn names(number: usize) -> [String; 2] {
    ["a", "b"].map(|stem| format!("{stem}{number}"))
}

#[test]
fn a_process_that_is_killed_at_any_moment_leaves_nothing_wrong() {
    let (project, mut rng) = (Fixture::new(SHOP), Rng::with_seed(9));
    let padding = "# padding\n".repeat(2000);
    let (mut lives, mut killed) = ([Duration::from_secs(60); 4], 0);
    for round in 0..204 {
        let (old, new) = (version(round), version(round + 1) + padding.as_str());
        project.write("main.py", &old);
        let edit = json!({ "path": "main.py", "content": new }).to_string();
        let start = json!({ "intent": "MODIFY", "query": "mend it" }).to_string();
        let commands: [&[&str]; 4] = [
            &["index"],
            &["index", "--rebuild"],
            &["tool", "edit_overwrite", &edit],
            &["tool", "start_session", &start],
        ];
        let (started, kind) = (Instant::now(), round % 4);
        let mut victim = project
            .command(commands[kind])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The first run of each command shows how long it lives.
        if round < 4 {
            victim.wait().unwrap();
            lives[kind] = started.elapsed();
        } else {
            std::thread::sleep(lives[kind].mul_f64(rng.f64()));
            victim.kill().unwrap();
            killed += usize::from(!victim.wait().unwrap().success());
        }
        let now = project.read("main.py");
        assert!(now == old || now == new, "round {round}");
        assert_eq!(project.ask(CALLED), names(round + usize::from(now == new)), "round {round}");
        if kind == 3 {
            project.stdout(&["session", "end"]);
        }
    }
    assert!(killed > 0);
    assert_eq!(project.ask("?[count(path)] := *file{path}"), ["5"]);
}

/// `CODALOG_STRESS_SECONDS` makes it last longer.
#[test]
fn four_servers_and_four_shells_get_whole_answers_while_files_change() {
    let project = Fixture::new(SHOP);
    project.write("main.py", version(0));
    let builders = [(); 8].map(|()| {
        project.command(&["index", "--format=json"]).stdout(Stdio::piped()).spawn().unwrap()
    });
    let builds = builders.map(|builder| text(&builder.wait_with_output().unwrap().stdout));
    assert_eq!(
        builds.iter().filter(|summary| !summary.contains(r#""resolved":0"#)).count(),
        1,
        "{builds:?}"
    );

    let seconds =
        std::env::var("CODALOG_STRESS_SECONDS").map_or(3, |seconds| seconds.parse().unwrap());
    let (is_over, start) = (AtomicBool::new(false), Instant::now());
    let keep_asking = |ask: &mut dyn FnMut() -> Vec<String>| {
        let mut latest = 0;
        loop {
            let is_last = is_over.load(Ordering::SeqCst);
            let answer = ask();
            let number = answer
                .first()
                .and_then(|name| name[1..].parse().ok())
                .unwrap_or_else(|| panic!("{answer:?}"));
            assert!(answer == names(number) && number >= latest, "{answer:?} after {latest}");
            latest = number;
            if is_last {
                break assert_eq!(project.read("main.py"), version(latest));
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| keep_asking(&mut || project.ask(CALLED)));
            scope.spawn(|| {
                let mut wire = Wire::greeted(project.command(&["serve"]));
                keep_asking(&mut || {
                    said(&wire.call("datalog", json!({ "query": CALLED })))
                        .lines()
                        .skip(1)
                        .take(2)
                        .map(str::to_owned)
                        .collect()
                });
            });
        }
        for number in (1..).take_while(|_| start.elapsed().as_secs() < seconds) {
            project.write("draft", version(number));
            fs::rename(project.root().join("draft"), project.root().join("main.py")).unwrap();
            std::thread::sleep(Duration::from_millis(30));
        }
        is_over.store(true, Ordering::SeqCst);
    });
}

#[test]
fn a_server_sees_each_write_that_came_before_the_question() {
    let project = Fixture::new(SHOP);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    for number in 0..20 {
        let path = format!("deep{}/er/f.py", number / 4);
        project.write(&path, version(number));
        // Questions in a quiet time let the watcher take over from the sweep.
        for _ in 0..3 {
            has(
                said(&wire.call(
                    "datalog",
                    json!({ "name": "callers", "params": { "symbol": names(number)[0] } }),
                )),
                &[&path],
            );
            std::thread::sleep(Duration::from_millis(15));
        }
    }
}

#[test]
fn a_damaged_store_is_rebuilt_with_a_notice_even_under_a_server() {
    let shop = Fixture::new(SHOP);
    let (mut wire, expected) =
        (Wire::greeted(shop.command(&["serve"])), shop.stdout(&["callers", "send"]));
    let damages: [fn(&Path); 4] = [
        |path| fs::File::options().write(true).open(path).unwrap().set_len(5000).unwrap(),
        |path| fs::write(path, vec![0x5a; path.metadata().unwrap().len() as usize]).unwrap(),
        |path| fs::write(path, "").unwrap(),
        |path| fs::remove_file(path).unwrap(),
    ];
    for damage in damages {
        let strike = || {
            files_under(&shop.cache())
                .iter()
                .filter(|path| path.ends_with("data.mdb"))
                .for_each(|path| damage(path))
        };
        has(said(&wire.call("impact", json!({ "symbol": "send" }))), &["checkout"]);
        strike();
        let output = shop.output(&["callers", "send"]);
        assert_eq!(text(&output.stdout), expected);
        assert_eq!(
            text(&output.stderr).lines().next(),
            Some("note: the index is damaged or unfinished, and is being rebuilt")
        );
        strike();
        has(said(&wire.call("impact", json!({ "symbol": "send" }))), &["checkout"]);
    }
    fs::remove_dir_all(shop.cache()).unwrap();
    has(said(&wire.call("impact", json!({ "symbol": "send" }))), &["checkout"]);
}

#[cfg(unix)]
#[test]
fn a_server_outlives_a_restored_cache_and_damaged_locks() {
    let project = Fixture::new(SHOP);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let restore = "cp -a ../cache ../copy && rm -r ../cache && mv ../copy ../cache";
    for (number, damage) in [
        "true",
        restore,
        "true",
        "for lock in ../cache/*/*/*/lock.mdb; do : > $lock; done",
        "true",
        "true",
    ]
    .into_iter()
    .enumerate()
    {
        assert!(project.shell(damage).status.success());
        project.write("main.py", version(number));
        has(said(&wire.call("datalog", json!({ "query": CALLED }))), &[&names(number)[0]]);
    }
}

/// Holds what a process in another PID namespace would: the lock on the byte at each process id.
#[cfg(target_os = "linux")]
fn lock_every_process_id(path: &Path) -> fs::File {
    use std::os::fd::AsRawFd;
    let file = fs::File::options().write(true).open(path).unwrap();
    let range = libc::flock {
        l_type: libc::F_WRLCK as i16,
        l_whence: libc::SEEK_SET as i16,
        l_start: 1,
        l_len: 0,
        l_pid: 0,
    };
    // SAFETY: the file is open, and the range is a valid struct.
    assert_eq!(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &range) }, 0);
    file
}

#[cfg(target_os = "linux")]
#[test]
fn an_index_that_cannot_be_opened_is_kept_and_the_cause_is_named() {
    let shop = Fixture::new(SHOP);
    let expected = shop.stdout(&["callers", "send"]);
    let stored = || {
        let mut files = files_under(&shop.cache());
        files.retain(|path| path.ends_with("lock.mdb"));
        files.sort();
        files
    };
    let before = stored();
    let locks: Vec<_> = before.iter().map(|path| lock_every_process_id(path)).collect();
    has(&shop.error(&["callers", "send"]), &["another container", "CODALOG_CACHE_DIR"]);
    // All roots share the cache of facts, and another does without it.
    has(&shop.stdout(&["status", "-C", shop.root().join("shop").to_str().unwrap()]), &["python"]);
    drop(locks);

    let mut causes = String::new();
    for limit in 4..12 {
        causes += &text(&shop.shell(&format!("ulimit -n {limit}; codalog callers send")).stderr);
    }
    has(&causes, &["cannot open the index", "Too many open files"]);
    assert!(!causes.contains("damaged"), "{causes}");

    let after = stored();
    assert!(before.iter().all(|path| after.contains(path)));
    assert_eq!(shop.json(&["index"])[0]["resolved"], 0);
    assert_eq!(shop.stdout(&["callers", "send"]), expected);
}

#[test]
fn the_index_of_another_version_is_not_read() {
    let shop = Fixture::new(SHOP);
    shop.stdout(&["index"]);
    let build = shop.cache().read_dir().unwrap().next().unwrap().unwrap().path();
    fs::rename(&build, build.with_file_name("0123456789abcdef")).unwrap();
    has(&text(&shop.output(&["callers", "send"]).stderr), &["from another version"]);
}

/// A limit on the size of files stands for the end of the disk.
#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_leaves_files_and_the_index_whole() {
    let shop = Fixture::new(SHOP);
    let (before, original) = (shop.stdout(&["callers", "send"]), shop.read("shop/db.py"));
    shop.write(
        "edit.txt",
        json!({ "path": "shop/db.py", "content": "# x\n".repeat(50_000) }).to_string(),
    );
    for command in ["index --rebuild", "tool edit_overwrite - < edit.txt"] {
        let output = shop.shell(&format!("trap '' XFSZ; ulimit -f 64; codalog {command}"));
        assert_eq!(output.status.code(), Some(2));
        has(&text(&output.stderr), &["cannot write"]);
    }
    assert_eq!(
        (
            shop.json(&["index"])[0]["resolved"].as_u64(),
            shop.stdout(&["callers", "send"]),
            shop.read("shop/db.py")
        ),
        (Some(0), before, original)
    );
}

#[test]
fn the_cache_evicts_what_was_used_longest_ago_but_nothing_in_use() {
    let shop = Fixture::new(SHOP);
    let resolved = |name: &str, limit: u64| {
        shop.write(&format!("{name}/a.py"), "def f(): pass\n");
        let mut command = shop.command(&[
            "index",
            "--format=json",
            "-C",
            shop.root().join(name).to_str().unwrap(),
        ]);
        let output = command.env("CODALOG_CACHE_MAX_BYTES", limit.to_string()).output().unwrap();
        !text(&output.stdout).contains(r#""resolved":0"#)
    };
    let mut wire =
        Wire::greeted(shop.command(&["serve", "-C", shop.root().join("shop").to_str().unwrap()]));
    wire.call("impact", json!({ "symbol": "send" }));
    assert!(["old", "recent"].iter().all(|name| resolved(name, u64::MAX)));
    assert!(resolved("new", size(&shop.cache()) + 50_000));
    assert_eq!(["recent", "old"].map(|name| resolved(name, u64::MAX)), [false, true]);
    resolved("last", 0);
    assert_eq!(
        shop.json(&["index", "-C", shop.root().join("shop").to_str().unwrap()])[0]["resolved"],
        0
    );
}

#[test]
fn the_cache_does_not_grow_under_endless_edits() {
    let project = Fixture::new(SHOP);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let mut edit = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            project.write(
                "main.py",
                String::from_iter((0..50).map(|line| version(1000 * number + line))),
            );
            wire.call("impact", json!({ "symbol": "send" }));
        }
        size(&project.cache())
    };
    let (settled, later) = (edit(100..130), edit(130..230));
    assert!(later < settled + settled / 2, "{settled} bytes, and then {later}");
}

#[test]
fn without_a_cache_it_works_and_says_so() {
    let shop = Fixture::new(SHOP);
    fs::write(shop.cache(), "a file is in the way").unwrap();
    for (is_disabled, why) in [("1", "CODALOG_CACHE_DISABLED is set"), ("", "cannot be written")] {
        let output = shop
            .command(&["callers", "send"])
            .env("APTU_CODER_DISK_CACHE_DISABLED", is_disabled)
            .output()
            .unwrap();
        has(&text(&output.stdout), &["checkout"]);
        has(&text(&output.stderr), &[why]);
    }
}
