//! Installed libraries: where they are found, when they are read again, and what is left unread.
//! What their declarations resolve is in `tests/accuracy/cases/libraries.txt`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Wire, said};
use crate::support::{Fixture, has, sections, text};

const RUNS: &str = "?[to] := *call{name: 'run', callee}, *symbol{id: callee, qualified: to}";
const SITES: &str =
    "?[line, name, certainty, external] := *call_site{line, name, certainty, external}";

const APP: &str = "--- a.ts\nimport { pick } from 'pick';\nclass A { run() {} }\nclass B { run() {} }\n\
    pick(new A(), new B()).run();\n--- other.ts\nexport function other() {}\n";
const TYPINGS: &str = "node_modules/pick/index.d.ts";

fn picking(result: &str) -> String {
    format!("export function pick<A, B>(a: A, b: B): {result};\n")
}

/// Writes files outside the project, and gives their folder.
fn outside(files: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in sections("---", files) {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

/// The first column of a query's rows, with a variable set.
fn ask_with(project: &Fixture, variable: &str, folder: &Path, query: &str) -> Vec<String> {
    let mut command: Command = project.command(&["query", query, "--format", "json"]);
    let output = command.env(variable, folder).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    rows.iter().map(|row| row["to"].as_str().unwrap().to_owned()).collect()
}

fn revision(project: &Fixture) -> String {
    project.rows(&["status"]).into_iter().find(|row| row.starts_with("index revision")).unwrap()
}

/// Each step changes what is installed, and says what `run` then means.
fn install_upgrade_and_remove(project: &Fixture, mut expect: impl FnMut(&[&str])) {
    expect(&[]);
    project.write("node_modules/unrelated/index.d.ts", "");
    expect(&[]);
    project.write(TYPINGS, picking("A"));
    expect(&["A.run"]);
    project.write(TYPINGS, picking("B"));
    expect(&["B.run"]);
    project.write("node_modules/pick/next/main.d.ts", picking("A"));
    project.write("node_modules/pick/package.json", r#"{ "types": "next/main.d.ts" }"#);
    expect(&["A.run"]);
    fs::remove_dir_all(project.root().join("node_modules")).unwrap();
    expect(&[]);
}

#[test]
fn a_shell_sees_each_change_and_the_index_equals_a_new_one() {
    let project = Fixture::new(APP);
    install_upgrade_and_remove(&project, |expected| {
        assert_eq!(project.ask(RUNS), expected);
        let new = Fixture::new(APP);
        for file in ["index.d.ts", "package.json", "next/main.d.ts"] {
            let path = format!("node_modules/pick/{file}");
            if let Ok(content) = fs::read(project.root().join(&path)) {
                new.write(&path, content);
            }
        }
        assert_eq!(project.ask(SITES), new.ask(SITES));
        assert_eq!(revision(&project), revision(&new));
    });
}

#[test]
fn a_server_sees_each_change() {
    let project = Fixture::new(APP);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    install_upgrade_and_remove(&project, |expected| {
        // The later answers come from what the server has kept.
        for _ in 0..3 {
            let answer = said(&wire.call("datalog", json!({ "query": RUNS }))).to_owned();
            let found =
                Vec::from_iter(["A.run", "B.run"].into_iter().filter(|it| answer.contains(it)));
            assert_eq!(found, expected, "{answer}");
            std::thread::sleep(std::time::Duration::from_millis(30));
        }
    });
}

#[test]
fn a_library_that_an_edit_starts_to_use_is_watched_too() {
    let project = Fixture::new("--- a.ts\n");
    project.write(TYPINGS, picking("A"));
    project.stdout(&["index"]);
    project.write("a.ts", &sections("---", APP)[0].1);
    assert_eq!(project.ask(RUNS), ["A.run"]);
    project.write(TYPINGS, picking("B"));
    assert_eq!(project.ask(RUNS), ["B.run"]);
}

#[test]
fn only_the_files_that_look_into_libraries_are_resolved_again_and_only_for_new_content() {
    let project = Fixture::new(APP);
    let resolved = || project.json(&["index"])[0]["resolved"].as_u64().unwrap();
    project.write(TYPINGS, picking("A"));
    assert_eq!(resolved(), 2);
    project.write(TYPINGS, picking("A"));
    assert_eq!(resolved(), 0);
    project.write(TYPINGS, picking("B"));
    assert_eq!(resolved(), 1);
}

#[test]
fn a_library_adds_no_symbol_and_its_calls_keep_their_names() {
    let project = Fixture::new(
        "--- a.ts\nimport { open } from 'db';\nclass Row {}\nopen().close();\nopen(new Row()).close();\n",
    );
    let contents = || {
        let queries = ["?[file, name] := *symbol{file, name}", "?[path] := *file{path}"];
        queries.map(|query| project.ask(query))
    };
    let closes = "?[line, external] := *call_site{line, name: 'close', external}";
    let before = contents();
    assert_eq!(project.ask(closes), ["3 db.open().close", "4 null"]);
    project.write(
        "node_modules/db/index.d.ts",
        "export class Connection { close(): void }\nexport function open(row?: object): Connection;\n",
    );
    assert_eq!(project.ask(closes), ["3 db.open().close", "4 db.Connection.close"]);
    assert_eq!(contents(), before);
}

#[test]
fn a_guess_gives_way_only_to_a_member_that_the_library_declares() {
    let project = Fixture::new(APP);
    let certainty = "?[certainty] := *call_site{name: 'run', certainty}";
    project.write(TYPINGS, picking("Picked") + "export interface Picked {}");
    assert_eq!(project.ask(certainty), ["guess"]);
    project.write(TYPINGS, picking("Picked") + "export interface Picked { run(): void }");
    assert_eq!(project.ask(certainty), ["external"]);
}

#[test]
fn a_promise_of_something_unknown_is_not_taken_for_what_it_holds() {
    let project = Fixture::new(
        "--- a.ts\nimport { load } from 'pick';\n(text) => load(async () => text).map();\n",
    );
    project.write(TYPINGS, "export function load<T>(get: () => T | Promise<T>): T;");
    assert_eq!(project.ask("?[certainty] := *call_site{name: 'map', certainty}"), ["unresolved"]);
}

#[cfg(unix)]
#[test]
fn the_links_of_pnpm_are_followed_but_none_that_leaves_the_root() {
    let project = Fixture::new(APP);
    let link = |target: &Path, place: &str| {
        let place = project.root().join(place);
        _ = fs::remove_file(&place);
        std::os::unix::fs::symlink(target, place).unwrap();
    };
    project
        .write("node_modules/.pnpm/pick@1/node_modules/pick/index.d.ts", "export * from 'core';");
    for (version, result) in [(1, "A"), (2, "B")] {
        let path = format!("node_modules/.pnpm/core@{version}/node_modules/core/index.d.ts");
        project.write(&path, picking(result));
    }
    link(".pnpm/pick@1/node_modules/pick".as_ref(), "node_modules/pick");
    let core = "node_modules/.pnpm/pick@1/node_modules/core";
    link("../../core@1/node_modules/core".as_ref(), core);
    assert_eq!(project.ask(RUNS), ["A.run"]);
    link("../../core@2/node_modules/core".as_ref(), core);
    assert_eq!(project.ask(RUNS), ["B.run"]);

    let elsewhere = outside(&format!("--- {TYPINGS}\n{}", picking("A")));
    link(&elsewhere.path().join("node_modules/pick"), core);
    assert!(project.ask(RUNS).is_empty());
    fs::remove_dir_all(project.root().join("node_modules")).unwrap();
    link(&elsewhere.path().join("node_modules"), "node_modules");
    assert!(project.ask(RUNS).is_empty());
    fs::remove_file(project.root().join("node_modules")).unwrap();
    project.write("node_modules/pick/package.json", "{}");
    link(&elsewhere.path().join(TYPINGS), TYPINGS);
    assert!(project.ask(RUNS).is_empty());
}

#[test]
fn no_path_in_a_package_leads_out_of_it() {
    let project = Fixture::new(APP);
    project.write("node_modules/loose.d.ts", picking("A"));
    project.write("node_modules/pick/package.json", r#"{ "types": "../loose.d.ts" }"#);
    project.write(TYPINGS, "export * from '../loose';");
    assert!(project.ask(RUNS).is_empty());
}

#[test]
fn what_is_too_large_or_broken_counts_as_not_installed() {
    let project = Fixture::new(APP);
    project.write(TYPINGS, [picking("A"), " ".repeat(2_000_000)].concat());
    assert!(project.ask(RUNS).is_empty());
    project.write(TYPINGS, b"\0\xff");
    assert!(project.ask(RUNS).is_empty());
    project.write(TYPINGS, picking("A"));
    project.write("node_modules/pick/package.json", "{ broken");
    assert_eq!(project.ask(RUNS), ["A.run"]);
    assert!(project.ask("?[file] := *gap{file}").is_empty());
}

#[test]
fn one_file_of_the_project_reaches_only_so_many_files_of_libraries() {
    let project = Fixture::new(APP);
    let barrel = |count: usize| -> String {
        let empty = (0..count).map(|number| format!("export * from './part{number}';\n"));
        empty.chain(["export * from './last';\n".to_owned()]).collect()
    };
    for number in 0..1000 {
        project.write(&format!("node_modules/pick/part{number}.d.ts"), "");
    }
    project.write("node_modules/pick/last.d.ts", picking("A"));
    project.write(TYPINGS, barrel(998));
    assert_eq!(project.ask(RUNS), ["A.run"]);
    project.write(TYPINGS, barrel(999));
    assert!(project.ask(RUNS).is_empty());
}

#[test]
fn an_activated_environment_counts_where_the_project_has_none() {
    let project = Fixture::new(
        "--- a.py\nfrom pick import pick\nclass A:\n    def run(self): pass\n\
         class B:\n    def run(self): pass\npick(A(), B()).run()\n",
    );
    let module = "lib/python3.12/site-packages/pick.py";
    let source = |result: &str| format!("def pick[A, B](a: A, b: B) -> {result}: ...\n");
    let activated = outside(&format!("--- pyvenv.cfg\n--- {module}\n{}", source("A")));
    let runs = || ask_with(&project, "VIRTUAL_ENV", activated.path(), RUNS);
    assert_eq!(runs(), ["A.run"]);
    assert!(project.ask(RUNS).is_empty());
    project.write(".venv/pyvenv.cfg", "");
    project.write(&format!(".venv/{module}"), source("B"));
    assert_eq!(runs(), ["B.run"]);
    project.write(".venv/lib/python3.9/site-packages/pick.py", source("A"));
    for (version, expected) in [("3.12.4", "B.run"), ("3.9.18", "A.run")] {
        project.write(".venv/pyvenv.cfg", format!("version = {version}\n"));
        assert_eq!(runs(), [expected]);
    }
}

const CRATES: &str = r#"
--- registry/src/index-1/pick-list-1.0.0/Cargo.toml
[dependencies.holder]
version = "2"
--- registry/src/index-1/pick-list-1.0.0/src/lib.rs
mod pair;
pub use crate::pair::Pair;
--- registry/src/index-1/pick-list-1.0.0/src/pair.rs
mod access;
pub struct Pair<A, B>(A, B);
impl<A, B> Pair<A, B> { pub fn new(a: A, b: B) -> Self { Self(a, b) } }
--- registry/src/index-1/pick-list-1.0.0/src/pair/access.rs
use super::Pair;
impl<A, B> Pair<A, B> { pub fn pick(&self) -> Option<holder::Guard<A>> { None } }
--- registry/src/index-1/pick-list-1.1.0/Cargo.toml
[lib]
path = "pair.rs"
--- registry/src/index-1/pick-list-1.1.0/pair.rs
pub struct Pair<A, B>(A, B);
impl<A, B> Pair<A, B> {
    pub fn new(a: A, b: B) -> Self { Self(a, b) }
    pub fn pick(&self) -> Option<&B> where B: Sized { None }
}
--- registry/src/index-1/holder-2.0.0/Cargo.toml
--- registry/src/index-1/holder-2.0.0/src/lib.rs
pub use shared::Guard;
pub mod local {
    pub struct Guard<T>(T);
    impl<T> std::ops::Deref for Guard<T> { type Target = (); fn deref(&self) -> &() { &() } }
}
pub mod shared {
    pub struct Guard<T>(T);
    impl<T> std::ops::Deref for Guard<T> { type Target = T; fn deref(&self) -> &T { &self.0 } }
}
"#;

#[test]
fn a_crate_is_read_at_the_version_that_is_locked() {
    let project = Fixture::new(
        "--- Cargo.toml\n[workspace]\nmembers = ['app']\n\
         dependencies.picks = { package = 'pick-list', version = '1' }\n\
         --- app/Cargo.toml\npackage.name = 'app'\ndependencies.picks.workspace = true\n\
         --- app/src/main.rs\nstruct A;\nimpl A { fn run(&self) {} }\nstruct B;\nimpl B { fn run(&self) {} }\n\
         fn f(a: A, b: B) { picks::Pair::new(a, b).pick().unwrap().run(); }\n",
    );
    let cargo_home = outside(CRATES);
    let runs_at = |version: &str| {
        let locked = [("pick-list", version), ("holder", "1.0.0"), ("holder", "2.0.0")];
        let entry = |(name, version)| {
            format!("[[package]]\nname = '{name}'\nversion = '{version}'\nsource = 'registry+x'\n")
        };
        project.write("Cargo.lock", locked.map(entry).concat());
        ask_with(&project, "CARGO_HOME", cargo_home.path(), RUNS)
    };
    assert_eq!(runs_at("1.0.0"), ["A.run"]);
    assert_eq!(runs_at("1.1.0"), ["B.run"]);
    assert!(runs_at("1.2.0").is_empty());
}

#[test]
fn a_go_module_is_read_at_the_version_that_is_required_or_put_in_its_place() {
    let project = Fixture::new(
        "--- main.go\npackage main\nimport \"example.com/Acme/tools/pick\"\n\
         type A struct{}\nfunc (A) run() {}\ntype B struct{}\nfunc (B) run() {}\n\
         func main() { pick.Pick(A{}, B{}).run() }\n",
    );
    let package = |module: &str, result: &str| {
        format!("--- {module}/pick/p.go\npackage pick\nfunc Pick[A, B any](a A, b B) {result}\n")
    };
    let modules =
        [package("example.com/!acme/tools@v1.0.0", "A"), package("fork.org/t@v2.0.0", "B")]
            .concat();
    let cache = outside(&modules);
    let runs_with = |lines: &str| {
        project.write("go.mod", format!("module app\nrequire example.com/Acme/tools {lines}\n"));
        ask_with(&project, "GOMODCACHE", cache.path(), RUNS)
    };
    assert_eq!(runs_with("v1.0.0"), ["A.run"]);
    assert!(runs_with("v1.0.1").is_empty());
    assert_eq!(runs_with("v1.0.0\nreplace example.com/Acme/tools => fork.org/t v2.0.0"), ["B.run"]);
}

const PLUGIN: &str = "
--- .venv/pyvenv.cfg
--- .venv/lib/python3.12/site-packages/host/__init__.py
class Plugin:
    def start(self): ...
    def emit(self, event): getattr(self, 'on' + event)()
--- .venv/lib/python3.12/site-packages/host/loop.py
def stop(plugin, kind):
    if hasattr(plugin, 'finish'): getattr(plugin, f'visit_{kind}')()
--- app.py
import host
class Mixin:
    def finish(self): pass
    def _forgotten(self): pass
class Mine(Mixin, host.Plugin):
    def start(self): self._helper()
    def _helper(self): pass
    def onload(self): pass
    def visit_leaf(self): pass
    def _leftover(self): pass
    @host.hook
    def _marked(self): pass
Mine()
";
const NOT_RUN: &str = "?[name] := *symbol{id, name, kind: 'method'}, not alive[id, _, _, _, _]";
const BASE: &str = ".venv/lib/python3.12/site-packages/host/__init__.py";

#[test]
fn a_base_calls_back_only_the_methods_that_its_package_may_name() {
    let project = Fixture::new(PLUGIN);
    assert_eq!(project.ask(NOT_RUN), ["_forgotten", "_leftover"]);
    has(&project.stdout(&["dead-code"]), &["Mine._leftover"]);
    project.write(".venv/lib/python3.12/site-packages/host/late.py", "HOOK = '_leftover'\n");
    assert_eq!(project.ask(NOT_RUN), ["_forgotten"]);
    project.write(".venv/lib/python3.12/site-packages/host/fast.abi3.so", "");
    assert!(project.ask(NOT_RUN).is_empty());
    fs::remove_dir_all(project.root().join(".venv")).unwrap();
    assert!(project.ask(NOT_RUN).is_empty());
}

#[test]
fn a_base_that_is_not_understood_may_call_any_method() {
    let changes = [
        (BASE, "'on' + event", "event"),
        (BASE, "class Plugin:", "class Plugin(metaclass=Registry):"),
        (BASE, "class Plugin:", "import socketserver\nclass Plugin(socketserver.BaseServer):"),
        (BASE, "class Plugin:", "class Plugin(make_base()):"),
        (BASE, "getattr(self, 'on' + event)", "object.__getattribute__(self, event)"),
        (BASE, "getattr(self, 'on' + event)", "self.__getattribute__(event)"),
        (BASE, "class Plugin:", "@registers\nclass Plugin:"),
        (BASE, "def start(self)", "def __init_subclass__(cls)"),
        ("app.py", "class Mine", "@host.register\nclass Mine"),
    ];
    for (file, old, new) in changes {
        let project = Fixture::new(PLUGIN);
        project.edit(file, old, new);
        assert!(project.ask(NOT_RUN).is_empty(), "{new}");
    }
}

#[test]
fn a_librarys_exception_may_call_back_but_the_languages_does_not() {
    let project = Fixture::new(
        "--- a.py\nimport click\nclass Shown(click.ClickException):\n    def show(self): pass\n\
         class Plain(ValueError):\n    def spare(self): pass\nShown(), Plain()\n\
         --- b.js\nimport { HttpError } from 'web';\nclass Sent extends HttpError { render() {} }\n\
         class Bare extends Error { unused() {} }\nnew Sent(); new Bare();\n",
    );
    assert_eq!(project.ask(NOT_RUN), ["spare", "unused"]);
}

#[test]
fn the_javascript_behind_the_typings_of_a_base_counts() {
    let project = Fixture::new(
        "--- node_modules/host/index.d.ts\nexport class Plugin { start(): void }\n\
         --- node_modules/host/index.js\nexports.Plugin = class { start() { this.undeclared?.() } };\n\
         exports.walk = (it, node) => it['visit' + node.type]();\n\
         --- a.ts\nimport { Plugin } from 'host';\n\
         class Mine extends Plugin { start() {} undeclared() {} visitCall() {} leftover() {} }\nnew Mine();\n",
    );
    assert_eq!(project.ask(NOT_RUN), ["leftover"]);
    project.edit("node_modules/host/index.js", "this.undeclared", "this[name]");
    assert!(project.ask(NOT_RUN).is_empty());
}

#[test]
fn a_metaclass_that_an_ancestor_in_another_file_gets_is_noticed() {
    let project = Fixture::new(PLUGIN);
    project.write("base.py", "import host\nclass Own(host.Plugin): pass\n");
    project.edit(
        "app.py",
        "class Mine(Mixin, host.Plugin)",
        "import base\nclass Mine(Mixin, base.Own)",
    );
    assert_eq!(project.ask(NOT_RUN), ["_forgotten", "_leftover"]);
    project.edit("base.py", "host.Plugin", "host.Plugin, metaclass=host.Registry");
    assert!(project.ask(NOT_RUN).is_empty());
}
