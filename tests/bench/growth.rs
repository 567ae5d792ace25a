//! How cost grows: each shape of project is generated at two sizes, and asked the same questions.

use std::fs;
use std::path::Path;

use crate::Bench;
use crate::process::{Usage, try_measure};

/// The larger project is this many times the smaller.
const FACTOR: usize = 10;
const STEPS: [&str; 8] = [
    "index",
    "routes",
    "requests",
    "dead-code",
    "import-cycles",
    "untested",
    "impact f1 -q",
    "call-path f1 f0",
];

struct Shape {
    name: &'static str,
    size: usize,
    write: fn(&Project),
}

macro_rules! shapes {
    ($($write:ident: $size:expr,)*) => {
        &[$(Shape { name: stringify!($write), size: $size, write: $write }),*]
    };
}

const SHAPES: &[Shape] = shapes! {
    python_tree: 1000,
    python_stars: 100,
    python_chain: 1000,
    java_implementers: 300,
    java_members: 1000,
    typescript_barrel: 300,
    typescript_nested_barrels: 300,
    rust_globs: 100,
    rust_impls: 300,
    go_interfaces: 100,
    c_umbrella: 300,
    c_statics: 300,
    csharp_namespace: 300,
    fortran_uses: 100,
    fastapi_and_vue: 100,
};

/// Measures the shapes with these names, or all.
pub fn run(names: &[String]) {
    if let Some(name) = names.iter().find(|name| SHAPES.iter().all(|shape| shape.name != *name)) {
        let known = Vec::from_iter(SHAPES.iter().map(|shape| shape.name));
        return eprintln!("no shape is named {name}; there are {}", known.join(", "));
    }
    println!("{:44}{:>18}{:>18}", "CPU time and peak memory", "1 x", format!("{FACTOR} x"));
    let is_named = |shape: &&Shape| names.is_empty() || names.iter().any(|it| it == shape.name);
    for shape in SHAPES.iter().filter(is_named) {
        let small = shape.measure(shape.size);
        let large = shape.measure(FACTOR * shape.size);
        for ((step, small), large) in STEPS.iter().zip(small).zip(large) {
            println!("{:27}{step:17}{:>18}{:>18}", shape.name, shown(small), shown(large));
        }
    }
}

impl Shape {
    fn measure(&self, size: usize) -> [Option<Usage>; STEPS.len()] {
        let scratch = tempfile::tempdir().unwrap();
        let bench =
            Bench { root: scratch.path().join("tree"), cache: scratch.path().join("cache") };
        (self.write)(&Project { root: &bench.root, size });
        STEPS.map(|step| try_measure(&mut bench.codalog(&Vec::from_iter(step.split(' ')))))
    }
}

fn shown(usage: Option<Usage>) -> String {
    match usage {
        Some(Usage { cpu: Some(cpu), peak_bytes: Some(bytes), .. }) => {
            format!("{:.2} s {:5} MB", cpu.as_secs_f64(), bytes / 1_000_000)
        }
        Some(Usage { time, .. }) => format!("{:.2} s elapsed", time.as_secs_f64()),
        None => "failed".to_owned(),
    }
}

/// In a template, `$n` is a number below the size, and `$half` is half of it. Every shape has
/// functions `f0` and `f1`, which the steps ask about.
struct Project<'a> {
    root: &'a Path,
    size: usize,
}

impl Project<'_> {
    fn file(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn files(&self, path: &str, text: &str) {
        for number in 0..self.size {
            self.file(&filled(path, number), &filled(text, number));
        }
    }

    fn lines(&self, line: &str) -> String {
        (0..self.size).map(|number| filled(line, number) + "\n").collect()
    }
}

fn filled(template: &str, number: usize) -> String {
    template.replace("$half", &(number / 2).to_string()).replace("$n", &number.to_string())
}

const CARGO_TOML: &str = "[package]\nname = \"shape\"\n";

fn python_tree(project: &Project) {
    project.files(
        "p/m$n.py",
        "from p.m$half import f$half as above\ndef f$n(): above()\n\
         class C$n:\n    def run(self, other): other.run(); f$n()\n",
    );
    for number in (0..project.size).step_by(10) {
        let test = "from p.m$n import f$n\ndef test_it(): f$n()\n";
        project.file(&filled("tests/test_$n.py", number), &filled(test, number));
    }
}

fn python_stars(project: &Project) {
    project.files("p/m$n.py", "from p import *\ndef f$n(items): f$half(len(items))\n");
    project.file("p/__init__.py", &project.lines("from .m$n import *"));
}

/// The path from `f1` to `f0` leads through all the others.
fn python_chain(project: &Project) {
    let link = |number| format!("def f{number}(): f{}()\n", (number + 1) % project.size);
    let links: String = (1..project.size).map(link).collect();
    project.file("chain.py", &format!("def f0(): pass\n{links}"));
}

fn java_implementers(project: &Project) {
    project.file(
        "p/Task.java",
        "package p; interface Task { void run(); static void f0() {} static void f1() { f0(); } }",
    );
    project.files(
        "p/C$n.java",
        "package p; class C$n implements Task { Task next; public void run() { next.run(); Task.f1(); } }",
    );
    project.file(
        "src/test/java/p/TaskTest.java",
        "package p; class TaskTest { @Test void runs() { new C0().run(); } }",
    );
}

fn java_members(project: &Project) {
    let members = project.lines("int v$n; int f$n() { return f$half() + v$n; }");
    project.file("Wide.java", &format!("class Wide {{\n{members}}}\n"));
}

const BARREL_USER: &str =
    "import { f$half as above } from './index';\nexport function f$n() { above(); }\n";

fn typescript_barrel(project: &Project) {
    project.files("p/m$n.ts", BARREL_USER);
    project.file("p/index.ts", &project.lines("export * from './m$n';"));
}

fn typescript_nested_barrels(project: &Project) {
    const WIDTH: usize = 5;
    project.files("p/m$n.ts", BARREL_USER);
    let star = |module: &String| format!("export * from './{module}';\n");
    let mut level = Vec::from_iter((0..project.size).map(|number| format!("m{number}")));
    while level.len() > WIDTH {
        let gather = |modules: &[String]| {
            let barrel = format!("b{}", modules[0]);
            project.file(&format!("p/{barrel}.ts"), &String::from_iter(modules.iter().map(star)));
            barrel
        };
        level = level.chunks(WIDTH).map(gather).collect();
    }
    project.file("p/index.ts", &String::from_iter(level.iter().map(star)));
}

fn rust_globs(project: &Project) {
    project.file("Cargo.toml", CARGO_TOML);
    project.files("src/m$n.rs", "use crate::*;\npub fn f$n() { f$half(); }\n");
    project.file("src/lib.rs", &project.lines("mod m$n; pub use m$n::*;"));
}

fn rust_impls(project: &Project) {
    project.file("Cargo.toml", CARGO_TOML);
    let item = "struct S$n;\nimpl S$n { fn f$n() { S$half::f$half() } }\n\
                impl Drop for S$n { fn drop(&mut self) {} }";
    project.file("src/lib.rs", &project.lines(item));
}

/// Every type implements every interface.
fn go_interfaces(project: &Project) {
    project.file("go.mod", "module shape\n");
    project.files(
        "p/m$n/a.go",
        "package m$n\ntype Closer interface { Close() error }\ntype T struct{}\n\
         func (t T) Close() error { return nil }\nfunc f$n(it Closer) { it.Close() }\n",
    );
}

fn c_umbrella(project: &Project) {
    project.files("m$n.h", "int f$n(int x);\n");
    project.files("m$n.c", "#include \"all.h\"\nint f$n(int x) { return f$half(x); }\n");
    project.file("all.h", &project.lines("#include \"m$n.h\""));
}

fn c_statics(project: &Project) {
    project
        .files("m$n.c", "static int help() { return f$half(); }\nint f$n() { return help(); }\n");
}

fn csharp_namespace(project: &Project) {
    project.files(
        "C$n.cs",
        "using Big;\nnamespace Big { class C$n { public static void f$n() { C$half.f$half(); } } }\n",
    );
}

fn fortran_uses(project: &Project) {
    project
        .files("m$n.f90", "module m$n\ncontains\nsubroutine f$n()\nend subroutine\nend module\n");
    project.files("u$n.f90", "subroutine u$n()\nuse everything\ncall f$n()\nend subroutine\n");
    project
        .file("all.f90", &format!("module everything\n{}end module\n", project.lines("use m$n")));
}

/// Each router has a test file and a component, whose request goes through a wrapper with a base URL.
fn fastapi_and_vue(project: &Project) {
    const ROUTES: usize = 5;
    let for_each_route =
        |text: &str| String::from_iter((0..ROUTES).map(|it| text.replace("$k", &it.to_string())));

    project.file("pyproject.toml", "[project]\nname = \"shape\"\ndependencies = [\"fastapi\"]\n");
    project.file("app/__init__.py", "");
    project.file("app/db.py", "def f0(): pass\ndef f1(): f0()\n");
    let included =
        project.lines("from app import r$n\napp.include_router(r$n.router, prefix='/api')");
    project
        .file("app/main.py", &format!("from fastapi import FastAPI\napp = FastAPI()\n{included}"));
    let router =
        "from fastapi import APIRouter\nfrom app.db import f1\nrouter = APIRouter(prefix='/r$n')\n";
    let handlers = for_each_route("@router.get('/x$k/{id}')\ndef handle$k(id): f1()\n");
    project.files("app/r$n.py", &format!("{router}{handlers}"));

    let imports = "from fastapi.testclient import TestClient\nfrom app.main import app\n";
    let tests = for_each_route("def test_$k(): TestClient(app).get('/api/r$n/x$k/1')\n");
    project.files("tests/test_$n.py", &format!("{imports}{tests}"));

    project.file(
        "web/package.json",
        r#"{"private": true, "dependencies": {"vue": "3", "axios": "1"}}"#,
    );
    project.file(
        "web/http.ts",
        "import axios from 'axios';\nconst client = axios.create({ baseURL: '/api' });\n\
         export function get(url: string) { return client.get(url); }\n",
    );
    project.files(
        "web/C$n.vue",
        "<script setup lang=\"ts\">\nimport { get } from './http';\n\
         function open(id) { get(`/r$n/x0/${id}`); }\n</script>\n<template><a @click=\"open(1)\"/></template>\n",
    );
}
